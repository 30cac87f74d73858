// The source that CMake attaches the precompiled headers to.
