"""Copies tested code into services' source trees, and checks the copies that are committed."""
