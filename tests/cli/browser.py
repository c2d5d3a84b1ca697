"""Headless Chromium, driven through its DevTools pipe. It opens no port."""

import fcntl
import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]

# The labels that overlap another, or reach beyond their figure.
LABEL_FAULTS = """[...document.querySelectorAll('svg')].flatMap(svg => {
  const frame = svg.getBoundingClientRect(), title = svg.querySelector('title').textContent;
  const pixel = frame.width / svg.viewBox.baseVal.width;
  const inset = a => Math.min(a.left - frame.left, frame.right - a.right,
                              a.top - frame.top, frame.bottom - a.bottom);
  const overlap = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top);
  const labels = [...svg.querySelectorAll('text')].map(t => [t.textContent, t.getBoundingClientRect()]);
  return labels.flatMap(([words, box], i) => [
    ...(inset(box) < -pixel ? [`${title}: "${words}" is cut off`] : []),
    ...labels.slice(0, i).filter(([, other]) => overlap(box, other) > 1.5 * pixel)
      .map(([other]) => `${title}: "${words}" overlaps "${other}"`)]);
})"""


class Browser:
    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        commands, self.commands = os.pipe()
        self.answers, answers = os.pipe()
        # Chromium expects the pipe's ends as 3 and 4, which the shell arranges.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (commands, answers)]
        shell = ["bash", "-c", f'exec "$@" 3<&{ends[0]} 4>&{ends[1]}', "bash"]
        self.process = subprocess.Popen(
            [*shell, CHROMIUM, *FLAGS, f"--user-data-dir={self.profile.name}"],
            pass_fds=ends,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for end in [commands, answers, *ends]:
            os.close(end)
        self.unread = b""
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ["Page", "Network", "Log", "Runtime"]:
            self.call(f"{domain}.enable")

    def close(self):
        os.close(self.commands)
        os.close(self.answers)
        self.process.terminate()
        self.process.wait(60)
        self.profile.cleanup()

    def receive(self):
        while b"\0" not in self.unread:
            ready = select.select([self.answers], [], [], 120)[0]
            chunk = os.read(self.answers, 1 << 20) if ready else b""
            if not chunk:
                raise ConnectionError("Chromium does not answer.")
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        os.write(
            self.commands,
            json.dumps({"id": 1, "method": method, "params": parameters} | self.session).encode() + b"\0",
        )
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width):
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=900, deviceScaleFactor=1, mobile=False
        )

    def open(self, path):
        self.resize(1100)
        self.events = []
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]

    def requests(self):
        """Since the page was opened, and with the page itself."""
        urls = [event["request"]["url"] for event in self.seen("Network.requestWillBeSent")]
        return [url for url in urls if not url.startswith("data:")]

    def messages(self):
        return (
            self.seen("Log.entryAdded")
            + self.seen("Runtime.exceptionThrown")
            + self.seen("Runtime.consoleAPICalled")
        )
