// A notebook takes plain keys for commands: a digit turns the cell into a heading, and an arrow leaves it.
// So those that are typed in a lab stop at its frame. Saving the notebook and running the cell still get through.
function keepKeys(frame) {
  frame.addEventListener("keydown", (event) => {
    const isForNotebook = event.ctrlKey || event.metaKey || (event.shiftKey && event.key === "Enter")
    if (!isForNotebook) event.stopPropagation()
  })
}
