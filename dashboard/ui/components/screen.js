// Applies each picture, and tells screen.py that it may send the next.
export function render({model, view}) {
  sendPromptly(view.model.document)
  const project = projector(view, model.plots)
  const show = () => model.picture && project(unpack(model.picture))
  model.on("picture", () => {
    model.send_msg("shown")
    show()
  })
  show()
  model.send_msg("ready")
}
