// Receives what pictures.py packs, and puts it on Bokeh's models.

function unpack({layout, buffer}) {
  const {ndarray} = Bokeh.require("core/util/ndarray")
  return JSON.parse(layout, (_, item) => {
    if (item?.offset === undefined) return item
    const size = item.shape.reduce((product, side) => product * side, 1)
    const start = buffer.byteOffset + item.offset * buffer.BYTES_PER_ELEMENT
    const bytes = buffer.buffer.slice(start, start + size * buffer.BYTES_PER_ELEMENT)
    return ndarray(bytes, {dtype: buffer.dtype, shape: item.shape})
  })
}

// Switches off, for this plot alone, what Bokeh redoes at every paint for features that the labs do not use.
function lighten(plot) {
  const nothing = () => ""
  for (const view of [plot, ...plot.views.all_views()]) {
    for (const visual of view.visuals ?? []) visual._get_css_value = nothing // styling by CSS variables
  }
  for (const renderer of plot.computed_renderer_views) {
    renderer.update_position = nothing // anchors for HTML annotations
    for (const state of ["selection", "nonselection", "muted", "decimated"]) {
      Object.assign(renderer[`${state}_glyph`] ?? {}, {set_data: nothing, set_visuals: nothing, map_data: nothing})
    }
  }
  return plot
}

// Keeps glyphs inside the axes. Bokeh does not, for those in the top layer.
function clip(plot) {
  for (const renderer of plot.computed_renderer_views) {
    if (renderer.glyph) Object.defineProperty(renderer, "needs_clip", {value: true})
  }
  return plot
}

// Bokeh 3.10 can miss that CSS has resized a plot, and go on painting it at its former size.
function keepFitted(plot) {
  const refit = () => {
    const {width, height} = plot.layout.bbox
    const error = Math.abs(width - plot.el.clientWidth) + Math.abs(height - plot.el.clientHeight)
    if (plot.el.clientWidth && error > 2) plot.invalidate_layout()
  }
  new ResizeObserver(() => requestAnimationFrame(refit)).observe(plot.el)
  return plot
}

// Returns a function that applies a picture, and resolves once all the plots have painted it together.
// Left to their own schedules, they would paint at different moments, and drop frames.
function projector(view, plotIds) {
  let plots = []
  let painted = null
  return ({readings, ...picture}) => {
    if (readings) view.el.dispatchEvent(new CustomEvent("readings", {detail: readings, bubbles: true, composed: true}))
    if (!plots.length) plots = plotIds.map((id) => Bokeh.index.find_one_by_id(id)).map(lighten).map(clip).map(keepFitted)
    if (!painted) {
      for (const plot of plots) plot.pause()
      painted = new Promise(requestAnimationFrame).then(() => {
        painted = null
        for (const plot of plots) plot.unpause(true)
        for (const plot of plots) plot.repaint()
      })
    }
    for (const [id, properties] of Object.entries(picture)) {
      view.model.document.get_model_by_id(id).setv(properties, {sync: false})
    }
    return painted
  }
}
