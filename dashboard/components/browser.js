// Every plot on show, where it stands, as one picture.
function savePlots(filename) {
  const plots = [...Bokeh.index.all_views()].filter((view) => view.canvas_view && view.frame && view.el.checkVisibility())
  const boxes = plots.map((plot) => plot.el.getBoundingClientRect())
  const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])))
  const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])))
  const size = {width: (right - left) * devicePixelRatio, height: (bottom - top) * devicePixelRatio}
  const pen = Object.assign(document.createElement("canvas"), size).getContext("2d")
  Object.assign(pen, {fillStyle: getComputedStyle(document.body).backgroundColor}).fillRect(0, 0, size.width, size.height)
  pen.scale(devicePixelRatio, devicePixelRatio)
  plots.forEach((plot, i) => pen.drawImage(plot.export().canvas, boxes[i].x - left, boxes[i].y - top, boxes[i].width, boxes[i].height))
  Object.assign(document.createElement("a"), {download: filename, href: pen.canvas.toDataURL()}).click()
}

export function render({model}) {
  const report = () => model.send_msg({base: location.origin + location.pathname, fragment: location.hash})
  addEventListener("hashchange", report)
  model.on("address", () => history.replaceState(null, "", model.address))
  model.on("msg:custom", savePlots)
  report()
}
