// What test_screens.py asks of a page, in any browser.
{
  function* elements(root = document) {
    for (const element of root.querySelectorAll("*")) {
      yield element
      if (element.shadowRoot) yield* elements(element.shadowRoot)
    }
  }
  const isShown = (element) => element.getClientRects().length > 0
  const shown = (selector) => [...elements()].filter((element) => element.matches(selector) && isShown(element))
  const plots = () => [...Bokeh.index.all_views()].filter((view) => view.canvas_view && isShown(view.el))
  const box = (element) => element.getBoundingClientRect()

  function isDark(colour) {
    const pen = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), {fillStyle: colour})
    pen.fillRect(0, 0, 1, 1)
    return pen.getImageData(0, 0, 1, 1).data[1] < 128
  }

  // Whether a finger on its middle would land on it.
  function isInReach(element) {
    const {x, y, width, height} = box(element)
    const hit = element.getRootNode().elementFromPoint(x + width / 2, y + height / 2)
    return element.contains(hit)
  }

  function* layoutFaults(isPhone) {
    const [main] = shown(".main-scroll")
    if (main.scrollWidth > main.clientWidth) yield `it is ${main.scrollWidth} px wide`
    if (!isPhone && main.scrollHeight > main.clientHeight) yield `it is ${main.scrollHeight - main.clientHeight} px too tall`
    for (const control of shown("button, select, [role=combobox], .MuiSlider-rail")) {
      if (box(control).left < 0 || box(control).right > innerWidth) yield `${control.textContent} is off the screen`
    }
    for (const {el, layout, model} of plots()) {
      if (Math.abs(layout.bbox.width - el.clientWidth) > 2) yield `${model.name} does not fill its box`
    }
  }

  // With the main plot on screen, so is what moves it.
  function* reachFaults() {
    const [main] = plots().filter(({model}) => ["board", "fit", "surface", "learned"].includes(model.name))
    if (!main) return
    main.el.scrollIntoView({block: "center"})
    if (main.el.clientWidth < 300) yield `${main.model.name} is too small to touch`
    const controls = main.model.name === "board" ? ".player .main" : ".MuiSlider-root, [role=combobox]"
    const hasControls = main.model.name === "board" || shown(".MuiSlider-root").length > 2
    if (hasControls && !shown(controls).some(isInReach)) yield `nothing that moves ${main.model.name} is in reach`
  }

  function* themeFaults(theme) {
    const wantsDark = theme === "dark"
    if (isDark(getComputedStyle(document.body).backgroundColor) !== wantsDark) yield `the page is not ${theme}`
    for (const {model} of plots()) {
      const labels = model.side_panels.map((each) => each.major_label_text_color).filter(Boolean)
      if (isDark(model.border_fill_color) !== wantsDark) yield `${model.name} is not ${theme}`
      if (labels.some((colour) => isDark(colour) === wantsDark)) yield `${model.name}'s labels do not show`
    }
  }

  window.screens = {
    shown,
    has: (selector, text) => shown(selector).some((element) => element.textContent.includes(text)),
    press(selector, text = "") {
      const target = shown(selector).find((element) => element.textContent.includes(text))
      target?.dispatchEvent(new MouseEvent("mousedown", {bubbles: true, composed: true}))
      target?.click()
      return Boolean(target)
    },
    isBusy() {
      const hasNothingToPlay = screens.has("div", "from the target") // an arm that is led by hand
      return !plots().length || shown(hasNothingToPlay ? "progress" : "progress, .player .main:disabled").length > 0
    },
    async faults(theme) {
      for (const _ of "two") await new Promise(requestAnimationFrame)
      const isPhone = innerWidth < 600
      return [...layoutFaults(isPhone), ...(isPhone ? reachFaults() : []), ...themeFaults(theme)]
    },
  }
}
