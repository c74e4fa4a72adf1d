foreach(function open64 write fsync ftruncate64 rename unlink mkdir rmdir flock opendir)
  target_link_options(${name} PRIVATE LINKER:--wrap=${function})
endforeach()
