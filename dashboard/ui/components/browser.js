// Carries out what browser.py asks, and tells it what the tab has stored and which links are followed.

// Each word of the plots' headings and captions, with its box and its style.
function* wordsInPicture(node) {
  if (node.nodeType === Node.TEXT_NODE && node.parentElement && isShown(node.parentElement)) {
    const style = getComputedStyle(node.parentElement)
    if (style.getPropertyValue("--in-picture") !== "yes") return
    for (const {0: word, index} of node.data.matchAll(/\S+/g)) {
      const range = new Range()
      range.setStart(node, index)
      range.setEnd(node, index + word.length)
      yield {word, style, box: range.getBoundingClientRect()}
    }
  }
  for (const child of [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])]) yield* wordsInPicture(child)
}

// Every plot on show, where it stands and with its heading, as one picture.
function plotsAsPicture() {
  const MARGIN = 8
  const plots = visiblePlots().map((plot) => ({canvas: plot.export().canvas, box: plot.el.getBoundingClientRect()}))
  const words = [...wordsInPicture(document.body)]
  const boxes = [...plots, ...words].map(({box}) => box)
  const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])) - MARGIN)
  const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])) + MARGIN)
  const size = {width: (right - left) * devicePixelRatio, height: (bottom - top) * devicePixelRatio}
  const pen = Object.assign(document.createElement("canvas"), size).getContext("2d")
  Object.assign(pen, {fillStyle: getComputedStyle(document.body).backgroundColor}).fillRect(0, 0, size.width, size.height)
  pen.scale(devicePixelRatio, devicePixelRatio)
  pen.translate(-left, -top)
  for (const {canvas, box} of plots) pen.drawImage(canvas, box.x, box.y, box.width, box.height)
  for (const {word, style, box} of words) {
    Object.assign(pen, {font: `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`, fillStyle: style.color})
    pen.fillText(word, box.x, box.y + pen.measureText(word).fontBoundingBoxAscent)
  }
  return pen.canvas.toDataURL()
}

async function download(filename, dataUrl) {
  const href = URL.createObjectURL(await (await fetch(dataUrl)).blob())
  Object.assign(document.createElement("a"), {download: filename, href}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

// The tab's own storage survives a reload, and ends with the tab. It can be full, or switched off.
const PREFIX = `warpglass ${location.pathname} `

function stored() {
  try {
    const ours = Object.entries(sessionStorage).filter(([key]) => key.startsWith(PREFIX))
    return Object.fromEntries(ours.map(([key, text]) => [key.slice(PREFIX.length), text]))
  } catch {
    return {}
  }
}

// Returns whether it worked. Empty text removes the entry.
function store(key, text) {
  try {
    sessionStorage.removeItem(PREFIX + key)
    if (text) sessionStorage.setItem(PREFIX + key, text)
    return true
  } catch {
    return !text
  }
}

export function render({model, view}) {
  document.body.dataset.oneLabAtATime = true // so the keys for undo work anywhere in the page
  const actions = {
    download: ({filename, content}) => download(filename, `data:application/octet-stream;base64,${content}`),
    plots: ({filename}) => download(filename, plotsAsPicture()),
    store: ({entries}) => {
      const refused = entries.filter(([key, text]) => !store(key, text)).map(([key]) => key)
      if (refused.length) model.send_msg({event: "full", keys: refused})
    },
    address: ({query, fragment}) => {
      const url = Object.assign(new URL(location), {hash: fragment})
      for (const [name, value] of query) value ? url.searchParams.set(name, value) : url.searchParams.delete(name)
      history.replaceState({isOurs: true}, "", url)
      store("address", fragment)
    },
  }
  model.on("msg:custom", (message) => {
    const {action, ...details} = JSON.parse(message)
    actions[action](details)
  })
  followTheme(view.parent.model.data)

  // After a reload or the Back button, the address is one that we wrote, and the storage knows better.
  function followLink() {
    const {address, ...entries} = stored()
    const isOurs = location.hash === address || (history.state?.isOurs && Object.keys(entries).length)
    if (location.hash && !isOurs) model.send_msg({event: "link", fragment: location.hash})
  }
  addEventListener("hashchange", followLink)
  const {address, ...entries} = stored()
  model.send_msg({event: "arrival", base: location.origin + location.pathname, entries: JSON.stringify(entries)})
  followLink()
}
