# Arrow and the AWS SDK bring in dozens of libraries, so only this module links them, and it is
# loaded on first use.
add_module(colonnade_s3 lib::arrow)
add_dependencies(s3 colonnade_s3)
