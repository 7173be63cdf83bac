#include "bundle/bundle_writer.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "bundle/external_packing.hpp"
#include "bundle/ignored_files.hpp"
#include "spec/project.hpp"
#include "support/compression.hpp"
#include "support/parallel.hpp"

namespace warpcheck {
namespace {

void clear_earlier_bundle(const fs::path& folder) {
  std::error_code absent;
  if (fs::exists(folder) && !fs::is_empty(folder, absent) && !fs::exists(folder / bundle_mark, absent)) {
    throw InputError(fmt::format("{} exists and is not a bundle; name a new or empty folder", folder.string()));
  }
  for (const std::string_view part : {bundle_index_name, std::string_view("objects"), std::string_view("files")})
    fs::remove_all(folder / part, absent);
  write_file(folder / bundle_mark, "Run this folder with: warpcheck run --bundle FOLDER\n");
}

void refuse_native(const std::vector<Target>& targets, std::string_view whose) {
  if (std::ranges::count(targets, Target::Kind::native, &Target::kind) == 0) return;
  throw InputError(fmt::format(
      "{}: a bundle cannot be built for `native`, as its GPUs are not known; name targets, like --arch sm_90", whose));
}

fs::path common_folder(const std::set<fs::path>& files) {
  fs::path root = files.begin()->parent_path();
  for (const fs::path& file : files) {
    while (*file.lexically_relative(root).begin() == "..") root = root.parent_path();
  }
  return root;
}

// Returns the case's files that have absolute paths, which would not exist on another machine.
std::vector<fs::path> named_files(const Case& instance) {
  std::vector<fs::path> files(instance.sources.files.begin(), instance.sources.files.end());
  files.insert(files.end(), instance.reference.files.begin(), instance.reference.files.end());
  if (instance.program) files.insert(files.end(), instance.program->data.begin(), instance.program->data.end());
  if (instance.program && instance.program->cmake) files.emplace_back(instance.program->cmake->source);
  for (const Datum& datum : instance.data) files.insert(files.end(), {datum.initial.file, datum.expect.values.file});
  std::erase_if(files, [](const fs::path& file) { return !file.is_absolute(); });
  return files;
}

// Returns the case's own files, without those that git ignores in a folder of `data`.
std::vector<fs::path> files_to_carry(const Case& instance) {
  if (!instance.program) return instance.own_files;
  std::map<fs::path, bool> travels;
  for (const std::string& name : instance.program->data) {
    const fs::path named = (instance.folder() / name / "").lexically_normal().parent_path();
    travels[named] = true;
    for (const fs::path& ignored : fs::is_directory(named) ? ignored_files(named) : std::set<fs::path>())
      travels.emplace(ignored, false);
  }
  std::vector<fs::path> files;
  std::ranges::copy_if(instance.own_files, std::back_inserter(files), [&](fs::path path) {
    while (!travels.contains(path) && path.has_relative_path()) path = path.parent_path();
    return !travels.contains(path) || travels.at(path);
  });
  return files;
}

// Returns the text of each case file, with the paths from named_files() made relative.
std::map<fs::path, std::string> portable_case_texts(const std::vector<Case>& cases) {
  std::map<fs::path, std::string> texts;
  for (const Case& instance : cases) {
    const auto [text, is_new] = texts.try_emplace(instance.file.lexically_normal());
    if (is_new) text->second = read_file(instance.file);
    for (const fs::path& file : named_files(instance)) {
      const std::string relative = file.lexically_normal().lexically_relative(instance.folder());
      const RE2 whole_path(R"re(([\s"'\[,]))re" + RE2::QuoteMeta(file.native()), RE2::Latin1);
      RE2::GlobalReplace(&text->second, whole_path, "\\1" + relative);
    }
  }
  return texts;
}

}  // namespace

BundleWriter::BundleWriter(const fs::path& folder, const Workload& workload)
    : folder_(fs::absolute(folder)), workload_(workload) {
  for (const Case& instance : workload.cases) {
    if (instance.needs_build())
      refuse_native(instance.archs.empty() ? workload.matrix.targets : instance.archs, instance.name);
    if (instance.is_external()) require_portable_command(instance);
    instances_[&instance].hash = instance.hash;
  }
  const auto is_inside = [&](const Case& instance) { return is_below(folder_, instance.file); };
  if (fs::exists(folder_ / "files") && std::ranges::any_of(workload.cases, is_inside))
    throw InputError(fmt::format("{} holds the cases themselves; name another folder", folder.string()));
  clear_earlier_bundle(folder_);
  copy_own_files();
}

// The copies keep their relative layout, so that the relative paths in the cases still resolve.
void BundleWriter::copy_own_files() {
  std::set<fs::path> files;
  const fs::path config = workload_.defaults_file.lexically_normal();
  if (!config.empty()) {
    files.insert(config);
    for (const fs::path& known : load_config(config).known_files) {
      if (fs::exists(known)) files.insert(known.lexically_normal());
    }
  }
  for (const Case& instance : workload_.cases) {
    files.insert(instance.file.lexically_normal());
    for (const fs::path& file : files_to_carry(instance)) files.insert(file.lexically_normal());
  }
  const fs::path root = common_folder(files);
  const std::map<fs::path, std::string> case_texts = portable_case_texts(workload_.cases);
  for (const fs::path& file : files) {
    const fs::path copy = folder_ / "files" / file.lexically_relative(root);
    make_folders(fs::is_directory(file) ? copy : copy.parent_path());
    if (fs::is_directory(file)) continue;
    if (case_texts.contains(file)) {
      write_file(copy, case_texts.at(file));
    } else {
      copy_files(file, copy);
    }
    index_.files[file.lexically_relative(root)] = digest_of_file(copy);
  }
  if (!config.empty()) index_.config = config.lexically_relative(root);
  for (const Case& instance : workload_.cases) {
    const std::string path = instance.file.lexically_normal().lexically_relative(root);
    if (index_.cases.empty() || index_.cases.back().path != path)
      index_.cases.push_back({instance.file_name, path, {}});
    index_.cases.back().instances[instance.name] = {};
  }
}

void BundleWriter::keep(const Product& product, std::span<const Case* const> cases, const std::string& role) {
  const auto keep_object = [&](const Digest& digest, const auto& read) {
    objects_.get(digest, [&] {
      write_file(object_path(folder_, digest), compressed(read()));
      return true;
    });
    return digest;
  };
  BundleIndex::BundledProduct bundled{product.failure,
                                      product.identity,
                                      keep_object(digest_of_contents(product.log), [&] { return product.log; }),
                                      {},
                                      product.compiler_crashed,
                                      product.compiler_hung};
  for (const auto& file : product.files)
    bundled.files[file.first] = keep_object(file.second.digest, [&] { return read_blob(file.second); });

  const std::lock_guard lock(mutex_);
  for (const Case* instance : cases) instances_.at(instance).products[role] = index_.products.size();
  index_.products.push_back(std::move(bundled));
}

bool BundleWriter::holds(const Case& instance, const std::string& role) {
  const std::lock_guard lock(mutex_);
  return instances_.at(&instance).products.contains(role);
}

Product BundleWriter::code(const Build& build) {
  Product product = workload_.products->code(build);
  const Case& instance = *build.cases.at(0);
  const auto project = ExternalBuild::is_in(product) ? std::optional(workload_.products->open(build)) : std::nullopt;
  keep(project ? packed_external_build(product, *project, instance, workload_.compilers) : product, build.cases,
       code_role(*build.toolkit, build.target));
  return product;
}

std::vector<Product> BundleWriter::formulas(std::span<const Case* const> batch) {
  std::vector<Product> products = workload_.products->formulas(batch);
  for (std::size_t n = 0; n < batch.size(); ++n) keep(products[n], batch.subspan(n, 1), "formulas");
  return products;
}

Product BundleWriter::cpu_library(const Case& instance, const MacroFlags& macros) {
  Product product = workload_.products->cpu_library(instance, macros);
  keep(product, std::array{&instance}, cpu_role(macros));
  return product;
}

void BundleWriter::finish(unsigned jobs, CpuLibraries cpu_libraries) {
  std::vector<std::function<void()>> work;
  std::set<std::pair<const Case*, MacroFlags>> libraries;
  for (const Build& build : plan_builds(workload_.cases, workload_.matrix)) {
    const auto is_missing = [&](const Case* instance) {
      return !lanes_of(*instance, *build.toolkit, build.target, {})[0].skip &&
             !holds(*instance, code_role(*build.toolkit, build.target));
    };
    if (std::ranges::any_of(build.cases, is_missing)) work.emplace_back([this, build] { code(build); });
    const std::vector<Arch> archs = archs_of(build.target, *build.toolkit);
    for (const Case* instance : build.cases) {
      for (const Arch& arch : needs_cpu_run(*instance) ? archs : std::vector<Arch>())
        libraries.emplace(instance, macro_flags(instance->compiler_macros, build.toolkit->version, archs, arch));
    }
  }
  std::vector<const Case*> kernel_cases;
  for (const Case& instance : workload_.cases) {
    if (!instance.is_kernel_case()) continue;
    kernel_cases.push_back(&instance);
    if (cpu_libraries == CpuLibraries::for_every_case) libraries.insert({&instance, {}});
  }
  for (const auto& library : libraries)
    work.emplace_back([this, &library] { cpu_library(*library.first, library.second); });
  for (const auto& batch : formula_batches(kernel_cases)) work.emplace_back([this, batch] { formulas(batch); });
  parallel_for(work.size(), [&](std::size_t n, unsigned) { work[n](); }, jobs);

  std::map<std::string_view, const Case*> by_name;
  for (const Case& instance : workload_.cases) by_name[instance.name] = &instance;
  for (BundleIndex::CaseFile& file : index_.cases) {
    for (auto& [name, instance] : file.instances) instance = instances_.at(by_name.at(name));
  }
  index_.revision = workload_.revision;
  index_.commit = workload_.commit;
  index_.toolkits = workload_.matrix.toolkits;
  index_.targets = workload_.matrix.targets;
  index_.gaps = workload_.gaps;
  publish_file(folder_ / bundle_index_name, compressed(index_json(index_)));
}

}  // namespace warpcheck
