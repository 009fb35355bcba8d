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

function warnOfLostConnection() {
  const style = "position:fixed;inset:0 0 auto;z-index:9999;padding:14px;background:#a33400;color:white;font:16px sans-serif"
  const text = "The connection to the server is lost, so new edits go nowhere. Reload when it is back: the address keeps your scene."
  document.body.insertAdjacentHTML("beforeend", `<div role="alert" style="${style}">${text}</div>`)
}

export function render({model, view}) {
  view.model.document.on_event("connection_lost", warnOfLostConnection)
  const report = () => model.send_msg({base: location.origin + location.pathname, fragment: location.hash})
  addEventListener("hashchange", report)
  model.on("address", () => {
    const [url, [lab, fragment]] = [new URL(location), model.address.split("#")]
    url.searchParams.set("lab", lab)
    history.replaceState(null, "", Object.assign(url, {hash: fragment ?? ""}))
  })
  model.on("msg:custom", savePlots)
  report()
}
