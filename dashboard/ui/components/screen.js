export function render({model, view}) {
  // In a notebook, Panel would hold every message back for 50 ms.
  for (const root of view.model.document.roots()) {
    if (root.type.endsWith("CommManager")) root.setv({debounce: 0}, {sync: false})
  }
  const project = projector(view, model.plots)
  const show = () => model.picture && project(unpack(model.picture))
  model.on("picture", () => {
    model.send_msg("shown")
    show()
  })
  show()
  model.send_msg("ready")
}
