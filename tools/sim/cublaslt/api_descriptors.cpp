// cuBLASLt: handles, descriptors and their attributes.
#include <cstring>

#include "sim/cublaslt/descriptors.hpp"

namespace warpup::sim {

cublasStatus_t lt_api(const char* name, const std::function<void(Runtime&)>& body) {
  return static_cast<cublasStatus_t>(guarded_call(name, body));
}

cublasStatus_t lt_api(const char* name, cublasLtHandle_t handle, const std::function<void(Runtime&)>& body) {
  return lt_api(name, [&](Runtime& state) {
    if (auto& of_blas = LibraryObjects<BlasHandle>::all(); of_blas.has_made(handle)) {
      of_blas.find(state, handle);
    } else {
      LibraryObjects<LtHandle>::all().find(state, handle);
    }
    body(state);
  });
}

}  // namespace warpup::sim

using namespace warpup::sim;

namespace {

struct Attribute {
  template <class T>
  Attribute(int its_number, T& value)
      : number(its_number), bytes(std::as_writable_bytes(std::span(&value, 1))) {}

  int number;
  std::span<std::byte> bytes;
};

std::vector<Attribute> attributes_of(LtLayout& layout) {
  return {{CUBLASLT_MATRIX_LAYOUT_TYPE, layout.type},
          {CUBLASLT_MATRIX_LAYOUT_ORDER, layout.order},
          {CUBLASLT_MATRIX_LAYOUT_ROWS, layout.rows},
          {CUBLASLT_MATRIX_LAYOUT_COLS, layout.columns},
          {CUBLASLT_MATRIX_LAYOUT_LD, layout.leading},
          {CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, layout.batch_count},
          {CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, layout.batch_stride}};
}

std::vector<Attribute> attributes_of(LtOperation& operation) {
  return {{CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, operation.compute},
          {CUBLASLT_MATMUL_DESC_SCALE_TYPE, operation.scale_type},
          {CUBLASLT_MATMUL_DESC_POINTER_MODE, operation.pointer_mode},
          {CUBLASLT_MATMUL_DESC_TRANSA, operation.op_a},
          {CUBLASLT_MATMUL_DESC_TRANSB, operation.op_b},
          {CUBLASLT_MATMUL_DESC_TRANSC, operation.op_c},
          {CUBLASLT_MATMUL_DESC_EPILOGUE, operation.epilogue},
          {CUBLASLT_MATMUL_DESC_BIAS_POINTER, operation.bias},
          {CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, operation.bias_stride},
          {CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, operation.bias_type},
          {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, operation.auxiliary},
          {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD, operation.auxiliary_leading},
          {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, operation.auxiliary_stride},
          {CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, operation.auxiliary_type},
          {CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, operation.multiprocessors}};
}

std::vector<Attribute> attributes_of(LtPreference& preference) {
  return {{CUBLASLT_MATMUL_PREF_SEARCH_MODE, preference.search_mode},
          {CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, preference.workspace_bytes},
          {CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, preference.reduction_schemes},
          {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, preference.alignment_a},
          {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, preference.alignment_b},
          {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, preference.alignment_c},
          {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, preference.alignment_d},
          {CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT, preference.waves},
          {CUBLASLT_MATMUL_PREF_IMPL_MASK, preference.implementations}};
}

std::span<std::byte> find_attribute(const std::vector<Attribute>& attributes, int number) {
  const auto found = std::ranges::find(attributes, number, &Attribute::number);
  if (found == attributes.end())
    throw Unsupported(text("the simulator does not support attribute ", number, " of ", api_call.name));
  return found->bytes;
}

void require_room(std::span<std::byte> attribute, const void* value, std::size_t bytes) {
  if (value == nullptr)
    refuse_blas("value", "It is a null pointer.",
                "Pass the address of the value, even if that is a pointer.");
  if (bytes != attribute.size()) {
    refuse_blas("size",
                text("It is ", bytes, ", and this attribute has ", attribute.size(),
                     " bytes, so the call did nothing."),
                "Give the variable the type that cublasLt.h names for the attribute, and pass its sizeof.");
  }
}

template <class Descriptor>
cublasStatus_t set_attribute(const char* name, void* handle, int number, const void* value,
                             std::size_t bytes) {
  return lt_api(name, [&](Runtime& state) {
    const auto attribute = find_attribute(attributes_of(lt_descriptor<Descriptor>(state, handle)), number);
    require_room(attribute, value, bytes);
    std::memcpy(attribute.data(), value, bytes);
  });
}

// With no bytes, it only asks for the size.
template <class Descriptor>
cublasStatus_t get_attribute(const char* name, void* handle, int number, void* value, std::size_t bytes,
                             std::size_t* written) {
  return lt_api(name, [&](Runtime& state) {
    const auto attribute = find_attribute(attributes_of(lt_descriptor<Descriptor>(state, handle)), number);
    if (written != nullptr) *written = attribute.size();
    if (bytes == 0 && written != nullptr) return;
    require_room(attribute, value, bytes);
    std::memcpy(value, attribute.data(), bytes);
  });
}

template <class Handle, class Object>
cublasStatus_t create_object(const char* name, Handle* handle, const Object& object) {
  return lt_api(name, [&](Runtime& state) {
    Handle& result = pointee(handle, CUBLAS_STATUS_INVALID_VALUE);
    result = LibraryObjects<Object>::all().template create<Handle>(state, object);
  });
}

template <class Opaque, class Descriptor>
cublasStatus_t initialize(Opaque* memory, const Descriptor& descriptor) {
  static_assert(sizeof(Descriptor) <= sizeof(Opaque));
  if (memory == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  new (memory) Descriptor(descriptor);
  return CUBLAS_STATUS_SUCCESS;
}

template <class Object>
cublasStatus_t destroy_object(const char* name, const void* handle) {
  if (handle == nullptr) return CUBLAS_STATUS_SUCCESS;
  return lt_api(name, [&](Runtime& state) { LibraryObjects<Object>::all().destroy(state, handle); });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): these are types
#define WARPUP_LT_DESCRIPTOR(Name, Descriptor, Number)                                                 \
  cublasStatus_t Name##Destroy(Name##_t handle) {                                                      \
    return destroy_object<Descriptor>(#Name "Destroy", handle);                                        \
  }                                                                                                    \
  cublasStatus_t Name##SetAttribute(Name##_t handle, Number number, const void* value, size_t bytes) { \
    return set_attribute<Descriptor>(#Name "SetAttribute", handle, number, value, bytes);              \
  }                                                                                                    \
  cublasStatus_t Name##GetAttribute(Name##_t handle, Number number, void* value, size_t bytes,         \
                                    size_t* written) {                                                 \
    return get_attribute<Descriptor>(#Name "GetAttribute", handle, number, value, bytes, written);     \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  if (runtime().devices.start_up_error() != cudaSuccess) return CUBLAS_STATUS_NOT_INITIALIZED;
  return create_object("cublasLtCreate", handle, LtHandle());
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return destroy_object<LtHandle>("cublasLtDestroy", handle);
}

const char* cublasLtGetStatusName(cublasStatus_t status) { return cublasGetStatusName(status); }
const char* cublasLtGetStatusString(cublasStatus_t status) { return cublasGetStatusString(status); }
size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
size_t cublasLtGetCudartVersion() { return CUDART_VERSION; }
cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int* value) {
  return cublasGetProperty(type, value);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t leading) {
  return create_object("cublasLtMatrixLayoutCreate", layout,
                       LtLayout{.type = type, .rows = rows, .columns = columns, .leading = leading});
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, size_t /*bytes*/,
                                                 cudaDataType type, uint64_t rows, uint64_t columns,
                                                 int64_t leading) {
  return initialize(layout, LtLayout{.type = type, .rows = rows, .columns = columns, .leading = leading});
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* operation, cublasComputeType_t compute,
                                        cudaDataType_t scale_type) {
  return create_object("cublasLtMatmulDescCreate", operation,
                       LtOperation{.compute = compute, .scale_type = scale_type});
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t operation, size_t /*bytes*/,
                                               cublasComputeType_t compute, cudaDataType_t scale_type) {
  return initialize(operation, LtOperation{.compute = compute, .scale_type = scale_type});
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create_object("cublasLtMatmulPreferenceCreate", preference, LtPreference());
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t preference,
                                                     size_t /*bytes*/) {
  return initialize(preference, LtPreference());
}

WARPUP_LT_DESCRIPTOR(cublasLtMatrixLayout, LtLayout, cublasLtMatrixLayoutAttribute_t)
WARPUP_LT_DESCRIPTOR(cublasLtMatmulDesc, LtOperation, cublasLtMatmulDescAttributes_t)
WARPUP_LT_DESCRIPTOR(cublasLtMatmulPreference, LtPreference, cublasLtMatmulPreferenceAttributes_t)
}
