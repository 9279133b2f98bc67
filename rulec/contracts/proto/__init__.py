"""Protocol Buffers contracts, with Protovalidate rules and CEL."""
