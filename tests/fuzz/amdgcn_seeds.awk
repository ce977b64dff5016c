# Writes a kernel for each mnemonic in the files after the first: the first file, with that instruction as its body.
NR == FNR { frame = frame $0 "\n"; next }
/^\t(s|v|ds|global|buffer|flat|scratch)_/ && !seen[$1]++ {
  text = frame
  sub(/; BODY/, $0, text)
  file = folder "/" $1
  printf "%s", text >file
  close(file)
}
