add_layer(remote_host LINKS remote_shells service)
