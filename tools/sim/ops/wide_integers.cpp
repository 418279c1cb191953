// Integer arithmetic in widths that registers do not have: carry chains, 24 bits, and packed bytes.
#include "sim/ops/wide_integers.hpp"

#include "sim/ops/opcodes.hpp"
#include "sim/ops/scalar_arithmetic.hpp"

namespace warpup::sim {
namespace {

// A subtraction adds the complement, and the flag then says that there was no borrow.
template <bool Subtracts, class T>
Doubled<T> full_sum(T a, T b, U32 carry) {
  return Doubled<T>{a} + static_cast<T>(Subtracts ? ~b : b) + (carry & 1U);
}

template <bool Subtracts>
struct Sum {
  template <class T>
  static T of(T a, T b, U32 carry) {
    return static_cast<T>(full_sum<Subtracts>(a, b, carry));
  }
};

template <bool Subtracts>
struct CarryOut {
  template <class T>
  static U32 of(T a, T b, U32 carry) {
    return static_cast<U32>(full_sum<Subtracts>(a, b, carry) >> kBits<T>);
  }
};

template <int Shift>
struct Multiply24 {
  template <class T>
  static T of(T a, T b, T c) {
    const auto low_24 = [](T value) { return I64{static_cast<T>(static_cast<U32>(value) << 8) >> 8}; };
    return Add::of(static_cast<T>(low_24(a) * low_24(b) >> Shift), c);
  }
};

struct AddDifference {
  template <class T>
  static T of(T a, T b, T c) {
    using W = Wrapping<T>;
    return Add::of(c, static_cast<T>(static_cast<W>(std::max(a, b)) - static_cast<W>(std::min(a, b))));
  }
};

// The dot product of the `Count` parts of a with as many bytes of b.
template <class A, int Count, int FirstByte>
struct Dot {
  template <class B>
  static U32 of(U32 a, B b, U32 c) {
    using Byte = std::conditional_t<std::is_signed_v<B>, I8, U8>;
    for (int i = 0; i < Count; ++i) {
      c += static_cast<U32>(static_cast<A>(a >> (i * 32 / Count)) *
                            static_cast<Byte>(b >> (8 * (FirstByte + i))));
    }
    return c;
  }
};

template <class Signed, int Count, int FirstByte>
void dot(Decoder& decoder) {
  const bool is_signed = decoder.take_type().kind == ptx::Type::signed_int;
  const ptx::Type b = decoder.take_type();
  decoder.emit(is_signed ? typed<Dot<Signed, Count, FirstByte>, I32, U32>(b)
                         : typed<Dot<std::make_unsigned_t<Signed>, Count, FirstByte>, I32, U32>(b));
}

// The only video instruction that the __v intrinsics use; the others are made of ordinary instructions.
template <class Part, bool Adds>
U32 part_differences(U32 a, U32 b, U32 c) {
  U32 result = Adds ? c : 0;
  for (unsigned shift = 0; shift < 32; shift += kBits<Part>) {
    const U32 difference =
        AddDifference::of<Part>(static_cast<Part>(a >> shift), static_cast<Part>(b >> shift), 0);
    result += difference << (Adds ? 0 : shift);
  }
  return result;
}

template <class Part>
void absolute_differences(Decoder& decoder) {
  for (int operand = 0; operand < 3; ++operand) decoder.require_one_of({"u32"});
  decoder.emit(decoder.take("add") ? lanewise<part_differences<Part, true>>()
                                   : lanewise<part_differences<Part, false>>());
}

void multiply_24(Decoder& decoder) {
  const ptx::Type type = decoder.take_type();
  const Recipe& recipe = decoder.require_one_of({"lo", "hi"}) == 0 ? typed<Multiply24<0>, I32, U32>(type)
                                                                   : typed<Multiply24<16>, I32, U32>(type);
  const Register addend =
      decoder.operand_count() > 3 ? decoder.source(3, type) : decoder.symbols().literal(0, 32);
  decoder.emit(recipe, decoder.target(0, type), {decoder.source(1, type), decoder.source(2, type), addend});
}

template <bool Subtracts>
void continue_chain(Decoder& decoder) {
  emit_with_carry(decoder, decoder.take_type(),
                  {.subtracts = Subtracts, .takes_carry = true, .gives_carry = decoder.take("cc")});
}

constexpr auto kWideIntegerOpcodes = std::to_array<Opcode>({
    {"addc", continue_chain<false>},
    {"subc", continue_chain<true>},
    {"mul24", multiply_24},
    {"mad24", multiply_24},
    {"sad", [](Decoder& decoder) { decoder.emit(for_integers<AddDifference>(decoder.take_type())); }},
    {"vabsdiff2", absolute_differences<U16>},
    {"vabsdiff4", absolute_differences<U8>},
    {"dp4a", dot<I8, 4, 0>},
    {"dp2a",
     [](Decoder& decoder) {
       (decoder.require_one_of({"lo", "hi"}) == 0 ? dot<I16, 2, 0> : dot<I16, 2, 2>)(decoder);
     }},
});

}  // namespace

void emit_with_carry(Decoder& decoder, ptx::Type type, Carry carry) {
  emit_with_carry(decoder, type, carry, decoder.source(1, type), decoder.source(2, type));
}

void emit_with_carry(Decoder& decoder, ptx::Type type, Carry carry, Register a, Register b) {
  type.kind = ptx::Type::untyped;
  const Register flag = decoder.symbols().carry_flag();
  const Register carried = carry.takes_carry ? flag : decoder.symbols().literal(carry.subtracts ? 1 : 0, 32);
  const Register sum =
      decoder.evaluate(carry.subtracts ? typed<Sum<true>, U32, U64>(type) : typed<Sum<false>, U32, U64>(type),
                       {a, b, carried});
  if (carry.gives_carry) {
    decoder.emit(
        carry.subtracts ? typed<CarryOut<true>, U32, U64>(type) : typed<CarryOut<false>, U32, U64>(type),
        flag, {a, b, carried});
  }
  emit_move(decoder, decoder.target(0, type), sum);
}

std::span<const Opcode> wide_integer_opcodes() { return kWideIntegerOpcodes; }

}  // namespace warpup::sim
