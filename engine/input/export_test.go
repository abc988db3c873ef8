package input

// MapFile lets a test make mapping fail.
var MapFile = &mapFile

// SmallFile is the size up to which a file is not mapped anyway.
const SmallFile = smallFile
