// Receives what pictures.py packs, and puts it on Bokeh's models.

function unpack({layout, buffer}) {
  const {ndarray} = Bokeh.require("core/util/ndarray")
  return JSON.parse(layout, (_, item) => {
    if (item?.offset === undefined) return item
    const size = item.shape.reduce((product, side) => product * side, 1)
    const start = buffer.byteOffset + item.offset * buffer.BYTES_PER_ELEMENT
    const bytes = buffer.buffer.slice(start, start + size * buffer.BYTES_PER_ELEMENT)
    return ndarray(bytes, {dtype: buffer.dtype, shape: item.shape})
  })
}

function applyPicture(view, picture) {
  for (const [id, properties] of Object.entries(picture)) {
    view.model.document.get_model_by_id(id).setv(properties, {sync: false})
  }
}
