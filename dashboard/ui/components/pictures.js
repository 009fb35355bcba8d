// Receives what pictures.py packs, and puts it on Bokeh's models.

// Parses the layout, and puts back each array from its place in the buffer.
function unpack({layout, buffer}) {
  return JSON.parse(layout, (_, item) => {
    if (item?.offset === undefined) return item
    const size = item.shape.reduce((product, side) => product * side, 1)
    const start = buffer.byteOffset + item.offset * buffer.BYTES_PER_ELEMENT
    const bytes = buffer.buffer.slice(start, start + size * buffer.BYTES_PER_ELEMENT)
    return bokehArray(bytes, {dtype: buffer.dtype, shape: item.shape})
  })
}

// A source's data with some new columns. An old one of another length is left over from another plot, and is blanked.
function merged(data, columns) {
  const {length} = Object.values(columns)[0]
  const kept = Object.entries(data).map(([name, old]) => [name, old.length === length ? old : Array(length).fill(NaN)])
  return {...Object.fromEntries(kept), ...columns}
}

// A finger drags on a plot only once it moves sideways. Bokeh would also take the start of a scroll for a drag.
function ignoreScrolling(plot) {
  const SIDEWAYS = 16 // pixels
  let touch = null // where it came down, until it is known to drag
  function sift(move) {
    if (!touch) return
    const across = Math.abs(move.clientX - touch.clientX)
    const down = Math.abs(move.clientY - touch.clientY)
    if (across > Math.max(down, SIDEWAYS)) touch = null
    else move.stopPropagation()
  }
  plot.el.addEventListener("pointerdown", (event) => (touch = event.pointerType === "touch" ? event : null), true)
  plot.el.addEventListener("pointermove", (event) => event.pointerType === "touch" && sift(event), true)
  return plot
}

// Returns a function that applies a picture, and resolves once all the plots have painted it together.
function projector(view, plotIds) {
  let plots = []
  let painted = null
  return ({readings, ...picture}) => {
    if (readings) view.el.dispatchEvent(new CustomEvent("readings", {detail: readings, bubbles: true, composed: true}))
    if (!plots.length) {
      plots = plotIds
        .map((id) => Bokeh.index.find_one_by_id(id))
        .map(lighten)
        .map(clip)
        .map(keepFitted)
        .map(ignoreScrolling)
    }
    painted ??= paintTogether(plots).then(() => (painted = null))
    for (const [id, {merge, ...properties}] of Object.entries(picture)) {
      const model = view.model.document.get_model_by_id(id)
      model.setv(merge ? {data: merged(model.data, merge)} : properties, {sync: false})
    }
    return painted
  }
}
