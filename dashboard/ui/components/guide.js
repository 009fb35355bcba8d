// Shows a lesson's text, and keeps the numbers in its equations up with the frame on screen.
export function render({model, view, el}) {
  const readings = {}
  function fill() {
    for (const place of el.querySelectorAll("[data-reading]")) {
      place.textContent = (readings[place.dataset.reading] ?? "…").replace("-", "−")
    }
  }
  function show() {
    el.innerHTML = model.html
    el.querySelector("figure").ariaLive = "off"
    fill()
  }
  el.ariaLive = "polite"
  // Pictures carry the readings, and they bubble up from the lab that stands beside this column.
  view.parent.parent.el.addEventListener("readings", ({detail}) => {
    Object.assign(readings, detail)
    fill()
  })
  model.on("html", show)
  show()
}
