"""Works an interactive page with the mouse and the keyboard, in headless Chromium."""

import json
import shutil

from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.support.wait import WebDriverWait

MODEL = "const model = Bokeh.documents[0].get_model_by_name(arguments[0]), view = Bokeh.index.find_one(model);"
# Bokeh keeps its elements in shadow trees.
FIND = """const find = (root, what) => [...root.querySelectorAll("*")].flatMap((element) => [
  ...(element.matches(what) ? [element] : []), ...(element.shadowRoot ? find(element.shadowRoot, what) : [])
]);"""


class Browser:
    def __init__(self, folder):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        # Containers that run tests seldom allow Chromium's sandbox, or have much shared memory.
        for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "disable-gpu", "window-size=1280,900"):
            options.add_argument(f"--{flag}")
        options.add_experimental_option("prefs", {"download.default_directory": str(folder)})
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.folder = folder
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))
        self.driver.execute_cdp_cmd(
            "Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}
        )

    def open(self, result, in_notebook=False):
        path = self.folder / "page.html"
        if in_notebook:
            cell = result.interactive()._repr_html_()
            path.write_text(f'<meta charset="utf-8"><body style="margin: 0">{cell}', encoding="utf-8")
        else:
            result.save(path)
        self.driver.get(path.as_uri())
        if in_notebook:
            self.driver.switch_to.frame(0)
        self.wait(self.is_drawn)
        self._settle()

    def is_drawn(self):
        """Whether the callbacks have drawn a tree or some cells."""
        sources = "[...(window.Bokeh?.documents[0]?.all_models ?? [])]"
        return self.driver.execute_script(
            f"return {sources}.some((m) => m.data?.dw?.[0] > 0 || m.data?.x0?.length > 0)"
        )

    def wait(self, condition):
        return WebDriverWait(self.driver, 60, 0.03).until(lambda _: condition())

    def model(self, name, attribute):
        return self.driver.execute_script(f"{MODEL} return model.{attribute}", name)

    def texts(self, plot):
        return self.model(plot, "renderers.flatMap((each) => each.data_source.data.text ?? [])")

    def limits(self, plot, axis):
        return [self.model(plot, f"{axis}_range.{end}") for end in ("start", "end")]

    def count(self, selector):
        return self.driver.execute_script(f"{FIND} return find(document, arguments[0]).length", selector)

    def pixel(self, plot, x, y):
        script = """const box = view.el.getBoundingClientRect(), {x_scale, y_scale} = view.frame
            return [box.left + x_scale.compute(arguments[1]), box.top + y_scale.compute(arguments[2])]"""
        return [round(value) for value in self.driver.execute_script(MODEL + script, plot, x, y)]

    def hover(self, plot, x, y):
        self._point(plot, x, y).perform()
        self._settle()
        script = "return find(document, '.bk-tooltip-content').map((each) => each.innerText).join('')"
        return self.wait(lambda: self.driver.execute_script(FIND + script))

    def tap(self, plot, x, y):
        actions = self._point(plot, x, y)
        actions.pointer_action.click()
        actions.perform()

    def drag(self, plot, x, y, down):
        actions = self._point(plot, x, y)
        actions.pointer_action.pointer_down().move_by(0, down // 2).move_by(0, down // 2).pointer_up()
        actions.perform()

    def scroll(self, plot, x, y, amount):
        actions = ActionBuilder(self.driver)
        actions.wheel_action.scroll(*self.pixel(plot, x, y), delta_y=amount)
        actions.perform()
        self._settle()

    def click(self, name):
        self._settle()
        self.driver.execute_script(f"{MODEL} return view.el", name).click()

    def type(self, name, keys):
        self.driver.execute_script(f"{MODEL} return view.input_el", name).send_keys(keys)

    def clipboard(self):
        return self.driver.execute_script("return navigator.clipboard.readText()")

    def download(self):
        path = self.folder / "selection.txt"
        path.unlink(missing_ok=True)
        self.click("download")
        return self.wait(lambda: path.exists() and path.read_text(encoding="utf-8"))

    def complaints(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def network_requests(self):
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
        return [
            url
            for url in urls
            if not url.startswith(("data:", "blob:", "chrome:", (self.folder / "page.html").as_uri()))
        ]

    def _point(self, plot, x, y):
        actions = ActionBuilder(self.driver, duration=0)
        actions.pointer_action.move_to_location(*self.pixel(plot, x, y))
        return actions

    def _settle(self):
        frame = "await new Promise(requestAnimationFrame);"
        self.driver.execute_script(f"return (async () => {{ {frame * 4} }})()")
