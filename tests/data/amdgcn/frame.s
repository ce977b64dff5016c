; A kernel for tests to fill. Its body finds the thread's number in v0, four times that in v1, and the buffer in s[0:1].
; What it leaves in v2 is stored.
	.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
	.text
	.type k,@function
k:
	s_load_dwordx2 s[0:1], s[0:1], 0x0
	v_lshlrev_b32_e32 v1, 2, v0
	v_mov_b32_e32 v2, 0
	s_waitcnt lgkmcnt(0)
; BODY
	global_store_dword v1, v2, s[0:1]
	s_endpgm
	.amdhsa_kernel k
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_next_free_vgpr 128
		.amdhsa_next_free_sgpr 96
		.amdhsa_accum_offset 128
	.end_amdhsa_kernel
	.amdgpu_metadata
amdhsa.kernels:
  - .name: k
    .args: [{.offset: 0, .size: 8, .value_kind: global_buffer}]
    .kernarg_segment_size: 8
    .group_segment_fixed_size: 8192
    .wavefront_size: 64
    .vgpr_count: 128
    .sgpr_count: 96
	.end_amdgpu_metadata
