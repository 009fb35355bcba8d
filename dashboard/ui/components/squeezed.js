// The text that `_unsqueezing` in notebook.py has packed, with gzip and then in base 85.
async function unsqueeze(digits, size) {
  const ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
  const words = new DataView(new ArrayBuffer((digits.length / 5) * 4))
  for (let word = 0; word < digits.length / 5; word++) {
    let value = 0
    for (const digit of digits.slice(5 * word, 5 * word + 5)) value = 85 * value + ALPHABET.indexOf(digit)
    words.setUint32(4 * word, value)
  }
  const bytes = new Blob([words.buffer.slice(0, size)]).stream()
  return new Response(bytes.pipeThrough(new DecompressionStream("gzip"))).text()
}
