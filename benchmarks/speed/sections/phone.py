"""A first visit in Chromium, on Lighthouse's phone and its slow 4G."""

import shutil
import time
from collections.abc import Iterator
from typing import Any

import httpx2
from playwright.sync_api import Browser, sync_playwright

from benchmarks.speed import caddy
from benchmarks.speed.processes import Unavailable, new_shop
from benchmarks.speed.table import Plan, Row

#: Lighthouse's 150 ms, 1.6 Mbit/s and 750 kbit/s, with its allowances for throttling that acts
#: on requests and not on packets. Throughput is in bytes a second.
SLOW_4G = {
    "offline": False,
    "latency": 150 * 3.75,
    "downloadThroughput": 1.6 * 1024 * 0.9 * 1024 / 8,
    "uploadThroughput": 750 * 0.9 * 1024 / 8,
}
CPU_SLOWDOWN = 4
_ONLY_LOOPBACK = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
#: All shifts are added up, which is never less than the worst burst of them that CLS takes.
_MEASURE = """() => {
  const seen = (type) => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type, buffered: true });
    return observer.takeRecords();
  };
  const largest = seen("largest-contentful-paint").at(-1);
  const sum = (entries, key) => entries.reduce((total, each) => total + each[key], 0);
  const files = performance.getEntriesByType("resource");
  const code = files.filter(({ name }) => /[.](js|css)$/.test(new URL(name).pathname));
  const hasChat = code.some(({ name }) => name.endsWith("/chat/transcript.js"));
  return largest && hasChat && {
    lcp: largest.startTime / 1000,
    cls: sum(seen("layout-shift"), "value"),
    sent: sum(code, "transferSize") / 1000,
    unpacked: sum(code, "decodedBodySize") / 1000,
    pictures: sum(files.filter(({ name }) => name.endsWith(".webp")), "transferSize") / 1000,
    failed: files.filter(({ responseStatus }) => responseStatus >= 400).length,
  };
}"""


def first_visits(plan: Plan) -> Iterator[Row]:
    """Four pages with an empty cache, on a phone with slow 4G, against Google's "good"."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    if not (chromium := next(filter(None, map(shutil.which, names)), None)):
        raise Unavailable("Chromium is not installed.")
    with new_shop(SHOP_SEARCH_MODEL="off") as shop:
        with shop.worker("ours.photographed") as worker:
            paths, cookie = worker.ask("load")
        paths = dict(list(paths.items())[: plan.size(len(paths), 1)])
        with shop.server() as host, sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=chromium, args=_ONLY_LOOPBACK)
            for page, path in paths.items():
                # A server has drawn each of its pages before most visitors come.
                httpx2.get(f"http://{host}{path}", headers={"Cookie": cookie}, trust_env=False)
                seen = _visit(browser, f"http://{host}{path}", cookie)
                yield from _vitals(page, seen)
                yield Row(f"{page}: script and style, as sent", "KB", seen["sent"], most=100)
                yield Row(f"{page}: the same, uncompressed", "KB", seen["unpacked"])
                yield Row(f"{page}: photographs", "KB", seen["pictures"])
            with caddy.in_front_of(host) as origin:
                for page, path in paths.items():
                    yield from _vitals(
                        f"{page}, over HTTP/2", _visit(browser, origin + path, cookie)
                    )


def _vitals(page: str, seen: Any) -> Iterator[Row]:
    yield Row(f"{page}: largest contentful paint", "s", seen["lcp"], most=2.5)
    yield Row(f"{page}: layout shift", "", seen["cls"], most=0.1)


def _visit(browser: Browser, url: str, cookie: str) -> Any:
    with browser.new_context(
        viewport={"width": 412, "height": 823},
        device_scale_factor=1.75,
        is_mobile=True,
        has_touch=True,
        ignore_https_errors=True,
    ) as phone:
        if url.endswith("/checkout/"):
            name, value = cookie.split("=")
            phone.add_cookies([{"name": name, "value": value, "url": url}])
        page = phone.new_page()
        devtools = phone.new_cdp_session(page)
        devtools.send("Network.enable")
        devtools.send("Network.emulateNetworkConditions", SLOW_4G)
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": CPU_SLOWDOWN})
        deadline = time.monotonic() + 120
        page.goto(url, wait_until="networkidle", timeout=120_000)
        while not (figures := page.evaluate(_MEASURE)):
            assert time.monotonic() < deadline, f"{url} was never drawn."
            page.wait_for_timeout(500)
        assert page.url == url and not figures["failed"], f"{url} did not load whole."
        return figures
