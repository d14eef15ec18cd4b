"""Headless Chromium and Firefox at the size of a phone."""

import os
import re

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--disable-ipc-flooding-protection",  # The tests follow links faster than a person could.
)
_PREFERENCES = {
    "dom.navigation.navigationRateLimit.count": 0,  # as for Chromium's flooding protection
    "ui.useOverlayScrollbars": 1,  # A phone's scroll bars take no room.
}


class Browser:
    def __init__(self, driver):
        self.driver, self.run, self.back = driver, driver.execute_script, driver.back

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    @property
    def text(self):
        return self.run("return document.body.innerText")

    def open(self, path, address="", *, scripts=True):
        self.driver.get("about:blank")
        self.allow_scripts(scripts)
        self.emulate()
        self.driver.get(path.absolute().as_uri() + address)

    def type(self, text):
        ActionChains(self.driver).send_keys(text).perform()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*(getattr(Keys, key.upper()) for key in keys)).perform()


class Chromium(Browser):
    programs = ("chromium", "chromedriver")

    def __init__(self, program, driver, profile):
        options = webdriver.ChromeOptions()
        options.binary_location = program
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in (*_FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * is_root):
            options.add_argument(flag)
        options.add_experimental_option(
            "mobileEmulation", {"deviceMetrics": {"width": 360, "height": 640}}
        )
        super().__init__(webdriver.Chrome(options, webdriver.ChromeService(driver)))

    def open(self, *arguments, **settings):
        """A full history drops the entries that no real tap made, so each page gets a new one."""
        self.command("Page.resetNavigationHistory")
        super().open(*arguments, **settings)

    def command(self, name, **parameters):
        return self.driver.execute_cdp_cmd(name, parameters)

    def allow_scripts(self, allowed):
        self.command("Emulation.setScriptExecutionDisabled", value=not allowed)

    def emulate(self, media="", scheme="light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.command("Emulation.setEmulatedMedia", media=media, features=features)


class Firefox(Browser):
    programs = ("firefox-esr", "geckodriver")

    def __init__(self, program, driver, profile):
        options = webdriver.FirefoxOptions()
        options.binary_location, options.enable_bidi = program, True
        for flag in ("--headless", "--profile", str(profile)):
            options.add_argument(flag)
        for name, value in _PREFERENCES.items():
            options.set_preference(name, value)
        # WebDriver has no command for the settings below, so they are made in Firefox's own window.
        service = webdriver.FirefoxService(driver, service_args=["--allow-system-access"])
        super().__init__(webdriver.Firefox(options, service))
        self._in_window("gBrowser.selectedBrowser.style = 'max-width: 360px; max-height: 640px'")

    def open(self, path, address="", *, scripts=True):
        """Here `run` sees only what is on `window`, so constants and classes are put there."""
        super().open(path, address, scripts=scripts)
        if scripts:
            names = re.findall(r"^(?:const|class) (\w+)", path.read_text("utf-8"), re.MULTILINE)
            self.driver.script.execute(f"() => void Object.assign(window, {{{', '.join(names)}}})")

    def _in_window(self, script, *arguments):
        with self.driver.context("chrome"):
            self.run(script, *arguments)

    def allow_scripts(self, allowed):
        self._in_window("Services.prefs.setBoolPref('javascript.enabled', arguments[0])", allowed)

    def emulate(self, media="", scheme="light"):
        self._in_window(
            "Object.assign(gBrowser.selectedBrowser.browsingContext, arguments[0])",
            {"mediumOverride": media, "prefersColorSchemeOverride": scheme},
        )
