add_layer(remote_host LINKS remote_maintenance service)
