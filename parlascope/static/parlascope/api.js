const operations = document.getElementById("operations");
SwaggerUIBundle({
  domNode: operations,
  url: operations.dataset.schema,
  validatorUrl: null, // which would otherwise be a site of Swagger's
  docExpansion: "none",
  defaultModelsExpandDepth: -1,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": operations.dataset.csrf } }),
});
