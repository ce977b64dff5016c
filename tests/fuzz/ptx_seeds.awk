# Writes small kernels into `folder`, from the declarations of harness.ptx and a few lines of recorded.txt each.
NR == FNR {
  if (/^  \.(reg|shared)/) declarations = declarations $0 "\n"
  next
}
{
  sub(/^[0-9a-f]+ /, "")
  forms[int(FNR / 8)] = forms[int(FNR / 8)] "{ " $0 " } st.global.v2.b64 [%word], {%L, %D}; st.global.b32 [%word+16], %R;\n"
}
END {
  for (batch in forms) {
    file = folder "/forms" batch ".ptx"
    printf ".version 8.5\n.target sm_90\n.address_size 64\n.entry forms(.param .u64 out) {\n%s", declarations > file
    printf "ld.param.u64 %%word, [out]; mov.u32 %%cell, tile; mov.u32 %%r0, %%tid.x; ld.global.b64 %%l0, [%%word];\n" > file
    printf "%sret;\n}\n", forms[batch] > file
    close(file)
  }
}
