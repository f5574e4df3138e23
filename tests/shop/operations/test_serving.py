"""The way from the socket to a view: its limits, its threads and its files."""

import asyncio
import json
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import pytest
import uvicorn
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db.backends.signals import connection_created
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt
from websockets.exceptions import ConnectionClosed

from shop.accounts import tokens
from shop.accounts.models import User
from shop.operations import server as serving
from shop.operations.serving import bodies, threads
from shop.operations.serving.threads import AT_ONCE, THREADS
from shop.project.asgi import site
from tests.chat.wire import Chat
from tests.operations.processes import eventually
from tests.shop import factories

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.urls(__name__)]
LIMIT = 2_621_440
meeting, left = threading.Barrier(THREADS), threading.Event()
arrived, may_go_on = threading.Event(), threading.Event()


@csrf_exempt
def size(request):
    return JsonResponse({"bytes": len(request.read())})


def meet(request):
    return JsonResponse({"place": meeting.wait(60), "thread": threading.current_thread().native_id})


def overlap(request):
    began = time.monotonic()
    time.sleep(0.02)
    return JsonResponse({"began": began, "ended": time.monotonic()})


def large(request):
    return HttpResponse(b"x" * 2**23)


def linger(request):
    arrived.set()
    may_go_on.wait(60)
    User.objects.create_user("patient@example.com")
    return HttpResponse()


def rows(request):
    def lines():
        for _ in range(3):
            yield f"{User.objects.count()} on {threading.get_ident()}".ljust(50_000) + "\n"

    return StreamingHttpResponse(lines(), headers={"X-Thread": threading.get_ident()})


def events(request):
    async def ticks():
        try:
            yield b"tick\n"
            await asyncio.Event().wait()
        finally:
            left.set()

    return StreamingHttpResponse(ticks())


urlpatterns = [
    *(path(f"{x.__name__}/", x) for x in (size, meet, overlap, large, linger, rows, events)),
    path("admin/size/", size),
    path("", include("shop.project.urls")),
]


@pytest.fixture
def http():
    server = uvicorn.Server(uvicorn.Config(site, lifespan="off", **serving.OPTIONS))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx2.Client(base_url=address, timeout=60, trust_env=False) as client:
            yield client
        server.should_exit = True
        thread.join()


def answer_to(http, data):
    """What comes back while the client is still connected, and has sent only `data`."""
    with socket.create_connection(("127.0.0.1", http.base_url.port), timeout=60) as raw:
        raw.sendall(data)
        return raw.recv(4096).decode()


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(http):
    head = b"POST /size/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % 10**12
    assert answer_to(http, head).startswith("HTTP/1.1 413")
    assert http.post("/size/", content=b"x" * LIMIT).json() == {"bytes": LIMIT}
    refusal = http.post("/api/v1/cart/items/", content=b"x" * (LIMIT + 1))
    assert refusal.json()["errors"][0]["code"] == "too_large" and "2.5" in refusal.text


def test_a_body_in_chunks_is_read_and_is_held_to_the_same_limit(http):
    variant, token = factories.variant(), tokens.issue(factories.customer(), "test")
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    chunks = iter([b'{"quantity": 1, ', b'"variant": %d}' % variant.pk])
    assert http.post("/api/v1/cart/items/", content=chunks, headers=headers).is_success
    assert http.post("/size/", content=iter([b"x" * 2**20] * 3)).status_code == 413


def test_only_staff_may_send_the_admin_a_large_upload(http, client):
    large = b"x" * (LIMIT + 1)
    assert http.post("/admin/size/", content=large).status_code == 413
    for user, status in (factories.customer(), 413), (factories.owner(), 200):
        client.force_login(user)
        http.cookies["sessionid"] = client.cookies["sessionid"].value
        assert http.post("/admin/size/", content=large).status_code == status
    assert http.post("/size/", content=large).status_code == 413


def test_a_body_that_stops_arriving_is_given_up(http, monkeypatch):
    monkeypatch.setattr(bodies, "SILENCE_SECONDS", 0.05)
    head = b"POST /size/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nx"
    assert answer_to(http, head).startswith("HTTP/1.1 408")


def test_headers_without_end_are_refused(http):
    assert http.get("/size/", headers={"X-Long": "x" * 60_000}).is_success
    endless = b"GET / HTTP/1.1\r\nX-Long: " + b"x" * 65_520
    assert answer_to(http, endless).startswith("HTTP/1.1 400")


def test_a_frame_over_the_servers_limit_closes_the_socket(http):
    token = tokens.issue(factories.customer(), "test")
    chat = Chat(str(http.base_url), {"Authorization": f"Bearer {token}"})
    assert chat.say("x" * 5000).one("error")["code"] == "bad_frame"
    with pytest.raises(ConnectionClosed):
        chat.socket.send(json.dumps("x" * serving.MAX_FRAME_BYTES))
        chat.receive()


def test_requests_run_side_by_side_on_a_bounded_number_of_threads(http):
    with ThreadPoolExecutor(3 * THREADS) as pool:
        answers = [each.json() for each in pool.map(http.get, ["/meet/"] * 3 * THREADS)]
    assert {each["place"] for each in answers} == set(range(THREADS))
    assert len({each["thread"] for each in answers}) == THREADS


def test_requests_that_end_soon_run_only_a_few_at_once(http, monkeypatch):
    monkeypatch.setattr(threads, "HEAD_START_SECONDS", 60)
    with ThreadPoolExecutor(THREADS) as pool:
        runs = [each.json() for each in pool.map(http.get, ["/overlap/"] * THREADS)]
    beside = [sum(x["began"] <= each["began"] < x["ended"] for x in runs) for each in runs]
    assert max(beside) <= AT_ONCE


@pytest.mark.parametrize(
    "sent",
    [
        b"POST /size/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nx",
        b"GET /large/ HTTP/1.1\r\nHost: localhost\r\n\r\n",
    ],
    ids=["sending", "reading"],
)
def test_clients_that_stall_hold_up_nobody(http, sent):
    with ExitStack() as stalled:
        for _ in range(THREADS + 1):
            raw = stalled.enter_context(socket.create_connection(("127.0.0.1", http.base_url.port)))
            raw.sendall(sent)
        assert http.get("/size/", timeout=20).is_success


def test_a_view_whose_client_leaves_runs_to_its_end_and_is_logged(http, caplog):
    caplog.set_level("INFO", "shop.requests")
    with socket.create_connection(("127.0.0.1", http.base_url.port)) as raw:
        raw.sendall(b"GET /linger/ HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert arrived.wait(60)
    assert http.get("/size/").is_success
    may_go_on.set()
    eventually(lambda: "GET /linger/ 499" in caplog.text)
    assert User.objects.count() == 1


def test_requests_reuse_their_database_connections(http):
    opened = set()

    def note(connection, **_):
        opened.add(connection.connection)

    connection_created.connect(note)
    for _ in range(4 * THREADS):
        assert http.get("/healthz").is_success
    assert len(opened) <= THREADS


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_a_stream_that_reads_the_database_stays_on_the_thread_of_its_view(http):
    response = http.get("/rows/")
    expected = f"0 on {response.headers['X-Thread']}"
    assert [line.strip() for line in response.text.splitlines()] == [expected] * 3


def test_a_stream_without_end_stops_when_its_client_leaves(http):
    with http.stream("GET", "/events/") as response:
        assert next(response.iter_lines()) == "tick"
    eventually(left.is_set)


def test_a_proxys_request_id_is_kept_only_if_it_is_plain(http):
    for given, is_kept in ("abc-123-def", True), ('abc-123 "def"', False):
        answer = http.get("/healthz", headers={"X-Request-ID": given}).headers["X-Request-ID"]
        assert (answer == given) is is_kept


def test_uploads_are_served_from_a_storage_that_has_no_folder(http, settings):
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = {**settings.STORAGES, "default": memory}
    picture = bytes(range(256)) * 1000
    address = default_storage.url(default_storage.save("products/a.png", ContentFile(picture)))
    response = http.get(address)
    assert (response.content, response.headers["Content-Type"]) == (picture, "image/png")
    since = {"If-Modified-Since": response.headers["Last-Modified"]}
    assert http.get(address, headers=since).status_code == 304
    assert http.get("/media/products/b.png").status_code == 404


def test_a_storage_with_addresses_of_its_own_is_not_opened_to_visitors(http, settings):
    options = {"base_url": "https://files.example.com/"}
    elsewhere = {"BACKEND": "django.core.files.storage.InMemoryStorage", "OPTIONS": options}
    settings.STORAGES = {**settings.STORAGES, "default": elsewhere}
    name = default_storage.save("private.txt", ContentFile(b"text"))
    assert http.get(f"/media/{name}").status_code == 404


@pytest.mark.parametrize("name", ["..%2Fsecret_key", "{data}/secret_key", "a%00b", "a" * 300, "."])
def test_only_uploads_are_served_as_uploads(http, settings, name):
    assert (settings.DATA_DIR / "secret_key").exists()
    assert http.get(f"/media/{name.format(data=settings.DATA_DIR)}").status_code == 404


@pytest.mark.parametrize("address", ["/", "/static/storefront/base.css"])
def test_text_is_compressed_for_a_client_that_takes_it(http, address):
    small, plain = (http.get(address, headers={"Accept-Encoding": x}) for x in ("gzip", "identity"))
    assert (small.headers["content-encoding"], plain.headers.get("content-encoding")) == (
        "gzip",
        None,
    )
    assert small.num_bytes_downloaded < plain.num_bytes_downloaded / 2
    assert small.content[:200] == plain.content[:200]
    assert "accept-encoding" in plain.headers["vary"].lower()


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_a_missing_static_file_is_a_readable_page_with_one_length(http, encoding):
    page = http.get("/static/storefront/gone.css", headers={"Accept-Encoding": encoding})
    assert page.status_code == 404 and "</html>" in page.text
    assert page.headers.get_list("content-length") == [str(page.num_bytes_downloaded)]


def test_a_static_file_has_one_weak_etag_for_both_of_its_encodings(http):
    address = "/static/storefront/base.css"
    tag = http.get(address, headers={"Accept-Encoding": "gzip"}).headers["etag"]
    again = http.get(address, headers={"Accept-Encoding": "identity", "If-None-Match": tag})
    assert tag.startswith('W/"') and again.status_code == 304
