"""The interfaces of other libraries, on basketry's engine."""
