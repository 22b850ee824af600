def answer(method: str, path: str) -> tuple[int, dict]:
    """Returns the status and the JSON body for a request."""
    if method == "GET" and path == "/":
        return 200, {"message": "It runs. Try /health."}
    if method == "GET" and path == "/health":
        return 200, {"status": "ok"}
    return 404, {"error": "Not found"}
