// Gives the page the theme that a link asks for, or else the one last chosen here, or else the system's.
function followTheme(page) {
  const KEY = "warpglass theme"
  const system = matchMedia("(prefers-color-scheme: dark)")
  let chosen = new URL(location).searchParams.get("theme")
  try {
    chosen ??= localStorage.getItem(KEY)
  } catch {} // storage can be switched off
  const isDark = () => (chosen ? chosen === "dark" : system.matches)
  const show = () => (page.dark_theme = isDark())

  page.properties.dark_theme.change.connect(() => {
    if (page.dark_theme === isDark()) return // the change came from show(), and not from the page's switch
    chosen = page.dark_theme ? "dark" : "light"
    const url = new URL(location)
    url.searchParams.delete("theme")
    history.replaceState(history.state, "", url)
    try {
      localStorage.setItem(KEY, chosen)
    } catch {}
  })
  system.addEventListener("change", show)
  show()
}
