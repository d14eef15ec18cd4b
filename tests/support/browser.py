"""Headless Chromium at the size of a phone."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--disable-ipc-flooding-protection",  # The tests follow links faster than a person could.
)


class Browser:
    def __init__(self, profile):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in (*_FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * is_root):
            options.add_argument(flag)
        options.add_experimental_option(
            "mobileEmulation", {"deviceMetrics": {"width": 360, "height": 640}}
        )
        self.driver = webdriver.Chrome(
            options, webdriver.ChromeService(shutil.which("chromedriver"))
        )
        self.run, self.back = self.driver.execute_script, self.driver.back

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.driver.quit()

    @property
    def text(self):
        return self.run("return document.body.innerText")

    def open(self, path, address="", *, scripts=True):
        self.driver.get("about:blank")
        self.command("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.emulate()
        self.driver.get(path.absolute().as_uri() + address)

    def command(self, name, **parameters):
        return self.driver.execute_cdp_cmd(name, parameters)

    def emulate(self, media="", scheme="light"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.command("Emulation.setEmulatedMedia", media=media, features=features)

    def type(self, text):
        ActionChains(self.driver).send_keys(text).perform()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*(getattr(Keys, key.upper()) for key in keys)).perform()
