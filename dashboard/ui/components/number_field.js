// Sends whatever is typed to Python, and goes back to the last good number if that is out of bounds.
export function render({model, el}) {
  const [min, max] = model.bounds
  el.innerHTML = `<label>${model.label}<input type="number" min="${min}" max="${max}" required></label>`
  const input = el.querySelector("input")
  const show = () => (input.value = input.defaultValue = model.value)
  input.onchange = () => {
    model.send_msg(input.value)
    if (!input.checkValidity()) show()
  }
  model.on("value", show)
  show()
}
