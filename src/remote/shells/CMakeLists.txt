add_layer(remote_shells LINKS remote_client shells)
