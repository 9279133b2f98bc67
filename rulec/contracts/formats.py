"""A valid string for each named format of JSON Schema and of Protovalidate."""

FORMAT_SAMPLES = {
    "date": "2030-01-01",
    "date-time": "2030-01-01T00:00:00Z",
    "time": "00:00:00Z",
    "email": "someone@example.com",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "tuuid": "00000000000040008000000000000000",
    "ipv6": "2001:db8::1",
    **dict.fromkeys(["hostname", "address"], "example.com"),
    **dict.fromkeys(["ip", "ipv4"], "192.0.2.1"),
    **dict.fromkeys(["uri", "uri_ref", "uri-reference"], "https://example.com/"),
}
