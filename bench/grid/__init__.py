"""Every feature through every interface, on data of many shapes and sizes."""
