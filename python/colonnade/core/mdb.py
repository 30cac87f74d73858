"""The values of `type_indicator`, which Hustle programs take from the module `mdb`."""

MDB_STR = 0
MDB_INT_32 = 1
MDB_UINT_32 = 2
MDB_INT_16 = 3
MDB_UINT_16 = 4
MDB_INT_8 = 5
MDB_UINT_8 = 6
MDB_INT_64 = 7
MDB_UINT_64 = 8
