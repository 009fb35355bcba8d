// Asks Python whether it is there, and shows a warning while no answer comes.
export function render({model, view, el}) {
  // A lesson's frame is around its lab's, and speaks for both.
  for (let each = view.parent.parent; each; each = each.parent) if (each.model.name === "lab") return

  el.innerHTML = `<div role="alert"></div>`
  const say = (words) => (el.firstChild.textContent = words)
  let timer // for the warning while a question is open, and then for the next question
  let isWaiting = false

  function ask() {
    if (isWaiting) return
    isWaiting = true
    clearTimeout(timer)
    timer = setTimeout(() => {
      isWaiting = false
      say(model.when_silent)
    }, 1000 * model.patience)
    model.send_msg("?")
  }

  model.on("msg:custom", () => {
    isWaiting = false
    clearTimeout(timer)
    say("")
    if (model.interval) timer = setTimeout(ask, 1000 * model.interval)
  })
  view.model.document.on_event("connection_lost", () => {
    clearTimeout(timer)
    say(model.when_closed)
  })
  const isInNotebook = !model.interval
  if (isInNotebook) {
    for (const event of ["pointerdown", "keydown"]) view.parent.el.addEventListener(event, ask, true)
    keepKeys(view.parent.el)
  }
  model.on("remove", () => clearTimeout(timer))
  ask()
}
