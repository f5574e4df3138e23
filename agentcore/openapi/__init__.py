"""OpenAPI documents as tools: `document` reads, `operation` and `bodies` build, `sending` sends."""
