// Plays the reel that player.py sends: a picture for each step, and the scales that they share.

const SPEEDS = [2, 5, 15, 30, 60] // steps a second
const LOOP_REST = 2500 // ms
const STROKE_REST = 400 // ms
const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M6 5h4v14H6zm8 0h4v14h-4z",
  back: "M6 6h2v12H6zm3.5 6 8.5 6V6z",
  forward: "M6 18l8.5-6L6 6zM16 6h2v12h-2z",
}

const icon = (name) => `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

export function render({model, view, el}) {
  el.innerHTML = `
    <button aria-label="Previous step" title="Previous step">${icon("back")}</button>
    <button class="main"></button>
    <button aria-label="Next step" title="Next step">${icon("forward")}</button>
    <input type="range" aria-label="${model.label}" min="0" max="0" value="0">
    <span class="counter"><span class="step">${model.unit} 0</span> <span class="total"></span></span>
    <select aria-label="Speed">${SPEEDS.map((n) => `<option value="${n}">${n} steps/s</option>`).join("")}</select>`
  const [back, toggle, forward, scrubber, step, total, speed] = el.querySelectorAll("button, input, .counter *, select")
  speed.value = model.pace

  let reel = {frames: [], total: 0, done: true}
  let index = 0
  let playing = false
  let touched = false // whether a control has been used. Until then, a looping reel repeats.
  let provisional = false // the scales on screen were set before the fit had finished
  let due = 0 // when the next step is to be shown
  let playback = 0 // the number of the present call of play(), which ends when this changes
  const project = projector(view, model.plots)
  const last = () => Math.max(reel.frames.length - 1, 0)

  function refreshControls() {
    const action = playing ? "Pause" : "Play"
    if (toggle.title !== action) {
      toggle.title = toggle.ariaLabel = action
      toggle.innerHTML = icon(action.toLowerCase())
    }
    for (const control of [back, toggle, forward, scrubber]) control.disabled = !reel.frames.length
    scrubber.max = reel.total
    scrubber.value = index
    if (step.textContent !== `${model.unit} ${index}`) step.textContent = `${model.unit} ${index}`
    total.textContent = `of ${reel.total}${reel.done ? "" : "…"}`
  }

  // Shows the frame nearest to the one wanted, and resolves once it is painted.
  function show(wanted) {
    index = Math.min(Math.max(wanted, 0), last())
    refreshControls()
    return project(reel.frames[index] ?? {})
  }

  // Shows the still picture, if it belongs to this reel.
  function hold() {
    const still = model.still && unpack(model.still)
    if (still && still.serial === reel.serial) project(still.picture)
  }

  function rescale() {
    project(reel.scales)
    hold()
    provisional = !reel.done
  }

  function pause() {
    playing = false
    playback++
    if (provisional && reel.done) rescale()
    refreshControls()
  }

  // A slow machine plays slower: no step is ever skipped.
  async function play(from) {
    const mine = ++playback
    playing = true
    due = performance.now()
    for (let next = from; mine === playback; ) {
      await show(next)
      const resting = index === reel.total && reel.done
      if (mine !== playback) return
      if (resting && (touched || !reel.loop)) return pause()
      if (resting && provisional) rescale()
      while (!el.clientWidth && mine === playback) await sleep(200) // another lab is showing
      const interval = 1000 / speed.value
      due = Math.max(due + (resting ? LOOP_REST : interval), performance.now() - interval)
      while (due > performance.now()) await sleep(due - performance.now())
      next = resting ? 0 : index + 1
    }
  }

  // Takes in a reel from Python. A new run plays from its start, and a longer reel of the same run keeps its place.
  function load() {
    if (!model.reel) return
    const previous = reel
    reel = unpack(model.reel)
    const isNew = reel.run !== previous.run || !previous.frames.length
    hold()
    if (!isNew && reel.look === previous.look && playing) return refreshControls() // it only grew
    project(Object.fromEntries(Object.entries(reel.blank).filter(([id]) => !reel.frames[0]?.[id])))
    rescale()
    if (isNew && reel.wait) return stepTo(reel.total)
    if (isNew && reel.frames.length) return play(0)
    show(index)
    if (!reel.frames.length) pause()
  }

  function stepTo(wanted) {
    pause()
    show(wanted)
  }
  const control = (action) => () => {
    touched = true
    action()
  }
  back.onclick = control(() => stepTo(index - 1))
  forward.onclick = control(() => stepTo(index + 1))
  scrubber.oninput = control(() => stepTo(scrubber.valueAsNumber))
  toggle.onclick = control(() => (playing ? pause() : play(index === last() && reel.done ? 0 : index)))
  // A stroke is about to replace this run, so leave the processor to the refit.
  view.parent.el.addEventListener("stroke", () => (due = performance.now() + STROKE_REST))
  model.on("reel", load)
  model.on("still", hold)
  model.on("remove", () => playback++)
  refreshControls()
  load()
}
