// The board's canvas: it collects a stroke, inks it at once, and sends it to board.py on release.
// A cell is [row, column], from the top left, and a state is a cell's number, counted row by row.

const ARROWS = {ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1]}
const PAINTS = {
  wall: "#9aa0a8",
  mud: "#f0a35eaa",
  water: "#8fd8ffaa",
  grass: "#d2f5a8aa",
  erase: "#ffffff80",
  reward: "#ffc46b",
  penalty: "#8fd0ff",
}
const AHEAD = "#ff7ac8"
const KEYS = "Arrow keys draw, Enter finishes, Shift+arrows move, Escape cancels."

const same = (a, b) => a[0] === b[0] && a[1] === b[1]
const clamp = (value, count) => Math.min(Math.max(value, 0), count - 1)

// The side-by-side cells from `from` towards `to`, along the straight line. They slide along walls, and stop
// where no open step leads closer.
function cellsTowards(from, to, isOpen) {
  const cells = []
  const lengths = [0, 1].map((axis) => Math.abs(to[axis] - from[axis]))
  for (let here = from; !same(here, to); cells.push(here)) {
    const share = (axis) => (Math.abs(to[axis] - here[axis]) - 0.5) / lengths[axis]
    const steps = [0, 1]
      .filter((axis) => here[axis] !== to[axis])
      .sort((a, b) => share(b) - share(a))
      .map((axis) => here.with(axis, here[axis] + Math.sign(to[axis] - here[axis])))
    here = steps.find(isOpen)
    if (!here) break
  }
  return cells
}

export function render({model, view, el}) {
  el.innerHTML = `<canvas tabindex="0" role="application"></canvas><output></output><i></i><i></i>`
  const [canvas, readout, ...margins] = el.children
  // Chrome hands a touch to the nearest thing that takes clicks. These keep a swipe beside the board for scrolling.
  for (const margin of margins) margin.onclick = () => {}
  const [states, marker, heat] = [model.states, model.marker, model.heat].map((id) => view.model.document.get_model_by_id(id))

  let stroke = null // {tool, cells, blocked} while one is being drawn
  let pointer = null // the id of the pointer that draws it, or null for the keyboard
  let unanswered = [] // strokes whose ink stays until Python has drawn them
  let answered = model.answered
  let cursor = [model.rows >> 1, model.columns >> 1]
  let walls // a set of states, which includes the walls that are still only ink
  let asked = null // {stroke, length} while Python is working out where a stroke is going
  let ahead = null // Python's answer about the present stroke

  const stateOf = ([row, column]) => row * model.columns + column
  const inside = ([row, column]) => [clamp(row, model.rows), clamp(column, model.columns)]
  const hover = (cell) => marker.setv({tags: cell ? [stateOf(cell)] : []}, {sync: false})

  function cellAt({clientX, clientY}) {
    const {left, top, width, height} = canvas.getBoundingClientRect()
    return inside([((clientY - top) / height) * model.rows, ((clientX - left) / width) * model.columns].map(Math.floor))
  }

  // Redraws the canvas: the strokes that the plot does not show yet, over any forecast.
  function ink() {
    canvas.width = canvas.clientWidth * devicePixelRatio
    canvas.height = canvas.clientHeight * devicePixelRatio
    const pen = canvas.getContext("2d")
    const side = canvas.width / model.columns
    pen.lineCap = pen.lineJoin = "round"
    if (stroke && ahead?.routes) inkAhead(pen, side)
    for (const {tool, cells} of stroke ? [...unanswered, stroke] : unanswered) {
      pen.beginPath()
      if (tool === "path") {
        for (const [row, column] of [cells[0], ...cells]) pen.lineTo((column + 0.5) * side, (row + 0.5) * side)
        for (const [colour, width] of [["#14181f", 7], ["white", 4]]) {
          Object.assign(pen, {strokeStyle: colour, lineWidth: width * devicePixelRatio}).stroke()
        }
      } else {
        for (const [row, column] of cells) pen.rect(column * side, row * side, side, side)
        Object.assign(pen, {fillStyle: PAINTS[tool]}).fill()
      }
    }
  }

  // Draws the forecast: likely routes, and a disc on each likely end. `side` is a cell's, in pixels.
  function inkAhead(pen, side) {
    const centre = (state) => [((state % model.columns) + 0.5) * side, (Math.floor(state / model.columns) + 0.5) * side]
    pen.save()
    Object.assign(pen, {strokeStyle: AHEAD, fillStyle: AHEAD, lineWidth: 3 * devicePixelRatio, globalAlpha: 0.45})
    for (const route of ahead.routes) {
      pen.beginPath()
      for (const state of route) pen.lineTo(...centre(state))
      pen.stroke()
    }
    Object.assign(pen, {strokeStyle: "#14181f", lineWidth: devicePixelRatio, globalAlpha: 0.9})
    ahead.ends.forEach((state, rank) => {
      if (ahead.chances[rank] < 0.05) return
      pen.beginPath()
      pen.arc(...centre(state), 0.42 * side * Math.sqrt(ahead.chances[rank]), 0, 2 * Math.PI)
      pen.fill()
      pen.stroke()
    })
    pen.restore()
  }

  // Asks Python where the stroke is going. One question at a time, so that a slow link builds no backlog.
  function ask() {
    if (asked || !model.forecasts || stroke?.tool !== "path") return
    asked = {stroke, length: stroke.cells.length}
    model.send_msg({cells: stroke.cells, growing: true})
  }

  // Moves the ring to the hovered state, on every plot, and writes that state's numbers in the readout.
  function mark() {
    const [state] = marker.tags
    const [row, column] = [Math.floor(state / model.columns), state % model.columns]
    const y = model.rows - 1 - row // rows count down from the top, and y up from the bottom
    const at = (name) => states.data[name]?.[state] ?? NaN
    const point = Object.fromEntries(Object.keys(marker.data).map((name) => [name, [at(name)]]))
    marker.setv({data: {...point, x: [column], y: [y]}}, {sync: false})
    const shown = heat.data.image[0]?.[y * model.columns + column]
    const other = model.quantity ? `${model.quantity} ${shown?.toFixed(2) ?? "…"}` : `value ${at("value").toFixed(1)}`
    const numbers = isNaN(at("reward")) ? "" : `: reward ${at("reward").toFixed(2)}, ${other}`
    const usingKeys = canvas.matches(":focus-visible") && state === stateOf(cursor)
    readout.textContent = state === undefined ? "" : `Row ${row}, column ${column}${numbers}${usingKeys ? `\n${KEYS}` : ""}`
    readout.classList.toggle("raised", row >= model.rows * 0.75)
  }

  function begin(cell) {
    stroke = {tool: model.tool, cells: [cell], blocked: false}
    cursor = cell
    ahead = null
  }

  // Lengthens the stroke towards a cell. Only a path is stopped by walls.
  function extend(target) {
    const isOpen = (cell) => stroke.tool !== "path" || !walls.has(stateOf(cell))
    const more = isOpen(cursor) ? cellsTowards(cursor, target, isOpen) : []
    stroke.cells.push(...more)
    if (more.length) ask()
    cursor = stroke.cells.at(-1)
    stroke.blocked = !same(cursor, target)
  }

  // Finishes the stroke, and either sends it to Python or discards it.
  function end(send) {
    if (stroke && send) {
      unanswered.push(stroke)
      reshape()
      model.send_msg(stroke)
      canvas.dispatchEvent(new Event("stroke", {bubbles: true, composed: true}))
    }
    stroke = pointer = null
    if (!send) ink()
  }

  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || pointer !== null) return
    end(true)
    canvas.setPointerCapture((pointer = event.pointerId))
    begin(cellAt(event))
    ink()
  }
  canvas.onpointermove = (event) => {
    hover(cellAt(event))
    if (event.pointerId !== pointer) return
    for (const each of [...(event.getCoalescedEvents?.() ?? []), event]) extend(cellAt(each))
    ink()
  }
  canvas.onpointerup = (event) => {
    if (event.pointerId !== pointer) return
    extend(cellAt(event))
    end(true)
  }
  canvas.onpointercancel = (event) => event.pointerId === pointer && end(true)
  canvas.onpointerleave = () => hover(null)
  canvas.onfocus = () => canvas.matches(":focus-visible") && hover(cursor)
  canvas.onblur = () => {
    if (pointer === null) end(true)
    hover(null)
  }
  canvas.onkeydown = (event) => {
    const move = ARROWS[event.key]
    if (event.key === "Escape") {
      end(false)
    } else if (pointer !== null) {
      return
    } else if (move) {
      const target = inside([cursor[0] + move[0], cursor[1] + move[1]])
      if (event.shiftKey) {
        end(true)
        cursor = target
      } else {
        if (!stroke) begin(cursor)
        extend(target)
        ink()
      }
    } else if (event.key === "Enter" || event.key === " ") {
      if (!stroke) begin(cursor)
      end(true)
    } else {
      if ((event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key)) end(true) // so that this stroke is what is undone
      return
    }
    hover(cursor)
    mark()
    event.preventDefault()
    event.stopPropagation()
  }

  // Catches up with the board's size and walls.
  function reshape() {
    const wet = unanswered.filter(({tool}) => tool === "wall").flatMap(({cells}) => cells.map(stateOf))
    walls = new Set([...model.walls, ...wet])
    cursor = inside(cursor)
    view.parent.el.style.setProperty("--aspect", model.columns / model.rows)
    canvas.ariaLabel = `Gridworld, ${model.rows} rows by ${model.columns} columns. ${KEYS}`
  }
  model.on(["rows", "columns", "walls"], reshape)
  model.on("ahead", () => {
    const question = asked
    asked = null
    if (stroke && question?.stroke === stroke) ahead = model.ahead
    if (question?.stroke !== stroke || question?.length !== stroke?.cells.length) ask()
    ink()
  })
  model.on("answered", () => {
    unanswered = unanswered.slice(model.answered - answered)
    answered = model.answered
    reshape()
    ink()
  })
  marker.properties.tags.change.connect(mark)
  for (const source of [states, heat]) source.properties.data.change.connect(() => marker.tags.length && mark())
  reshape()
}
