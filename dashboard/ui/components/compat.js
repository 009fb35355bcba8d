// Every reach into Bokeh's or Panel's privates in the browser. tests/browser/test_compat.py checks each.

const bokehArray = (bytes, options) => Bokeh.require("core/util/ndarray").ndarray(bytes, options)

const isShown = (element) => element.getClientRects().length > 0

const visiblePlots = () =>
  [...Bokeh.index.all_views()].filter((view) => view.canvas_view && view.frame && isShown(view.el))

// In a notebook, Panel would hold every message back for 50 ms.
function sendPromptly(bokehDocument) {
  for (const root of bokehDocument.roots()) {
    if (root.type.endsWith("CommManager")) root.setv({debounce: 0}, {sync: false})
  }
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

// Holds the plots back until the next frame. Left to their own schedules, they would paint at different moments.
async function paintTogether(plots) {
  for (const plot of plots) plot.pause()
  await new Promise(requestAnimationFrame)
  for (const plot of plots) plot.unpause(true)
  for (const plot of plots) plot.repaint()
}
