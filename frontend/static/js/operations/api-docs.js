// Swagger UI, from django-ninja's own files. Its requests use the login of this browser.

SwaggerUIBundle({
  url: "/api/openapi.json",
  dom_id: "#reference",
  defaultModelsExpandDepth: -1, // Each route shows its own schemas.
  validatorUrl: null, // Otherwise the schema's address is sent to swagger.io.
  requestInterceptor(request) {
    request.headers["X-CSRFToken"] = document.querySelector("meta[name=csrf-token]").content;
    return request;
  },
});
