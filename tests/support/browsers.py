"""Chromium and Firefox behind the same few actions of a reader.

Playwright drives only its own build of Firefox, so the system's is driven through Marionette.
"""

import html
import time


class Tab:
    """What both have in common. `run` evaluates a JavaScript expression in the page."""

    def wait_for(self, expression):
        deadline = time.monotonic() + 60
        while not self.run(f"Boolean({expression})"):
            assert time.monotonic() < deadline, f"Never true: {expression}"
            time.sleep(0.02)

    def each(self, selector, expression):
        return self.run(f"[...document.querySelectorAll({selector!r})].map((item) => {expression})")

    def texts(self, selector):
        return self.each(selector, "item.textContent.trim().replace(/\\s+/g, ' ')")

    def text(self, selector):
        return self.texts(selector)[0]

    def boxes(self, selector):
        return self.each(selector, "item.getBoundingClientRect().toJSON()")

    def settle(self):
        """Waits until the map has stopped moving, and has followed any change of size."""
        self.run("window.painted = false")
        self.run("requestAnimationFrame(() => requestAnimationFrame(() => (window.painted = true)))")
        self.wait_for("window.painted && !document.querySelector('.map').__transition")

    def _opened(self):
        self.wait_for("document.querySelector('.details h2')")
        self.run("(window.faults = []), addEventListener('error', ({ message }) => faults.push(message))")
        return self


class ChromiumTab(Tab):
    def __init__(self, browser):
        self._context = browser.new_context(offline=True)
        self._page = self._context.new_page()

    def open(self, path, size):
        self.resize(size)
        self._page.goto(path.as_uri())
        return self._opened()

    def resize(self, size):
        self._page.set_viewport_size({"width": size[0], "height": size[1]})

    def run(self, expression):
        return self._page.evaluate(expression)

    def click(self, selector):
        self._page.click(selector)

    def click_at(self, x, y):
        self._page.mouse.click(x, y)

    def press(self, selector, *keys):
        for key in keys:
            self._page.press(selector, key)


class FirefoxTab(Tab):
    """Its window cannot be as narrow as a phone, so the page is in a frame of the size that is asked for."""

    def __init__(self, marionette):
        self._driver = marionette
        marionette.set_window_rect(width=1400, height=1000)

    def open(self, path, size):
        outer = path.with_suffix(".outer.html")
        outer.write_text(f'<body style="margin: 0"><iframe style="border: 0" src="{html.escape(path.name)}">')
        self._driver.navigate(outer.as_uri())
        self.resize(size)
        return self._opened()

    def resize(self, size):
        self._driver.switch_to_frame()
        self.run(
            f"void Object.assign(document.querySelector('iframe'), {{ width: {size[0]}, height: {size[1]} }})"
        )
        self._driver.switch_to_frame(0)
        self.wait_for(f"innerWidth === {size[0]}")

    def run(self, expression):
        return self._driver.execute_script(f"return {expression}", sandbox=None)

    def click(self, selector):
        self._driver.find_element("css selector", selector).click()

    def click_at(self, x, y):
        mouse = self._driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(round(x), round(y)).click().perform()

    def press(self, selector, *keys):
        from marionette_driver.keys import Keys

        self.run(f"document.querySelector({selector!r}).focus()")
        keyboard = self._driver.actions.sequence("key", "keyboard")
        for key in keys:
            keyboard.send_keys(
                key if len(key) == 1 else getattr(Keys, key.upper().replace("ARROW", "ARROW_"))
            )
        keyboard.perform()
