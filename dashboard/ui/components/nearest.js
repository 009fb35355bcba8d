// Marks the state whose latent point is nearest to the pointer.
export default ({states, marker}, {x, y, event_name}) => {
  const {latent_x, latent_y} = states.data
  let nearest = []
  let least = event_name === "mouseleave" ? 0 : 0.3
  for (let state = 0; state < latent_x.length; state++) {
    const distance = Math.hypot(latent_x[state] - x, latent_y[state] - y)
    if (distance < least) [least, nearest] = [distance, [state]]
  }
  marker.setv({tags: nearest}, {sync: false})
}
