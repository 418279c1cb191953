// What the asynchronous instructions share, and those of them that are forms of other opcodes.
#pragma once

#include "sim/decode/decoder.hpp"
#include "sim/exec/reduction.hpp"

namespace warpup::sim {

// Emits an action, and marks the program as one that needs the checks for such.
Instruction& emit_asynchronous(Decoder& decoder, Action act);

// The register or variable in [base + offset].
Register address_base(Decoder& decoder, const ptx::Operand& address, ptx::Space space);

// Emits code that makes a generic address of the operand.
Register generic_address(Decoder& decoder, const ptx::Operand& address, ptx::Space space);

// Tells the observers if any of the instruction's sources is unset.
void require_sources_set(Warp& warp, const Instruction& instruction, LaneMask lanes);

// `none` if the statement names no operation.
Reduction::Operation take_reduction(Decoder& decoder);

// Each gets a statement whose opcode, and the modifier that told it apart, have been taken.
void decode_async_copy(Decoder& decoder);    // cp.async
void decode_bulk_copy(Decoder& decoder);     // cp.async.bulk and cp.reduce.async.bulk
void decode_remote_store(Decoder& decoder);  // st.async and red.async
void decode_mbarrier(Decoder& decoder);
void decode_copy_arrival(Decoder& decoder);     // cp.async.mbarrier.arrive
void decode_cluster_barrier(Decoder& decoder);  // barrier.cluster
void decode_mapping(Decoder& decoder);          // mapa
void decode_rank_query(Decoder& decoder);       // getctarank

// Returns false for an ordinary fence.
bool decode_special_fence(Decoder& decoder);

}  // namespace warpup::sim
