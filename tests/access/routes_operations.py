ROUTES = {
    "GET /healthz": "public",
    "GET /readyz": "public",
    "GET /metrics": "viewer",
    "GET /api/docs": "viewer",
    "GET /api/openapi.json": "viewer",
}
