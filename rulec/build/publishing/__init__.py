"""Copying tested code into services' source trees, and checking the copies that are committed."""
