add_layer(remote LINKS service hql hbase_shell)
