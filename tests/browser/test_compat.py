"""Each reach into Bokeh's privates in the browser still finds what it expects."""

from tests.browser.driver import RewardPage


def test_the_plots_have_the_parts_that_compat_js_changes(page, url):
    page.goto(url)
    RewardPage(page)
    found = page.evaluate(
        """() => {
          const view = plot("board"), [renderer] = view.computed_renderer_views
          const inherited = (object, name) => name in Object.getPrototypeOf(object)
          const ofGlyph = ["set_data", "set_visuals", "map_data"].every((name) => inherited(renderer.glyph, name))
          return {
            bokehArray: Bokeh.require("core/util/ndarray").ndarray([1, 2], {shape: [2]}).length === 2,
            visiblePlots: Boolean(view.canvas_view && view.frame && view.export),
            lightenVisuals: [...view.visuals].every((visual) => inherited(visual, "_get_css_value")),
            lightenRenderers: inherited(renderer, "update_position") && "selection_glyph" in renderer && ofGlyph,
            clip: inherited(renderer, "needs_clip") && renderer.needs_clip,
            keepFitted: view.layout.bbox.width > 0 && inherited(view, "invalidate_layout"),
            paintTogether: ["pause", "unpause", "repaint"].every((name) => inherited(view, name)),
          }
        }"""
    )
    assert [name for name, holds in found.items() if not holds] == []
