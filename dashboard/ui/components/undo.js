// The Undo and Redo buttons, and their shortcuts.
export function render({model, view, el}) {
  el.innerHTML = `<button title="Ctrl+Z">Undo</button><button title="Ctrl+Shift+Z">Redo</button>`
  const [undo, redo] = el.children
  undo.onclick = () => model.send_msg("undo")
  redo.onclick = () => model.send_msg("redo")
  function show() {
    undo.ariaDisabled = !model.can_undo
    redo.ariaDisabled = !model.can_redo
  }
  model.on(["can_undo", "can_redo"], show)
  show()

  // A lesson's frame is around its lab's. The keys work anywhere in the outer one, which a click can focus.
  const frames = []
  for (let each = view; each; each = each.parent) if (each.model.name === "lab") frames.push(each.el)
  frames.at(-1).tabIndex = -1
  frames.at(-1).style.outline = "none"

  function onKey(event) {
    if (!(event.ctrlKey || event.metaKey) || !/^[zy]$/i.test(event.key)) return
    const path = event.composedPath()
    const isOurs = document.body.dataset.oneLabAtATime ? isShown(frames[0]) : path.includes(frames.at(-1))
    const isTyping = ["text", "number"].includes(path[0].type) && path[0].value !== path[0].defaultValue
    const isInDialog = path.some((each) => each.classList?.contains("MuiModal-root"))
    if (!isOurs || isTyping || isInDialog) return
    model.send_msg(event.shiftKey || /y/i.test(event.key) ? "redo" : "undo")
    event.preventDefault()
  }
  addEventListener("keydown", onKey)
  model.on("remove", () => removeEventListener("keydown", onKey))
}
