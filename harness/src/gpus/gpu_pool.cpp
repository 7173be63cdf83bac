#include "gpus/gpu_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "model/driver_word.hpp"
#include "support/errors.hpp"
#include "worker/driver_search.hpp"
#include "worker/gpu_search.hpp"

namespace warpcheck {
namespace {

std::string about_driver(const std::string& word, const std::string& complaint) {
  return word == system_driver ? complaint : fmt::format("driver {}: {}", word, complaint);
}

// Throws a HostError unless the very driver that was asked for has been loaded.
void assign_driver(const DeviceInfo& driver, FoundGpus& found) {
  std::vector<DeviceInfo>& gpus = found.gpus;
  if (driver.driver_name.empty()) return;
  const auto started =
      std::ranges::find_if(gpus, [&](const DeviceInfo& gpu) { return !found.faults.contains(gpu.index); });
  if (driver.driver_folder.empty() && (started == gpus.end() || !means_driver(driver.driver_name, "", started->driver)))
    throw HostError(
        fmt::format("it is not installed; try `warpcheck-install {}`, or name its folder", driver.driver_name));
  if (started == gpus.end()) throw HostError("it sees no GPU");
  if (!driver.driver_folder.empty() && started->driver != driver.driver)
    throw HostError(
        fmt::format("the loader passed over {}, and took release {}", driver.driver_folder, started->driver));
  for (DeviceInfo& gpu : gpus) {
    gpu.driver_name = driver.driver_name;
    gpu.driver_folder = driver.driver_folder;
  }
}

auto find_station(auto& stations, const DeviceInfo& device) {
  return std::ranges::find_if(stations, [&](const Station& station) { return station.device().is_same(device); });
}

}  // namespace

Lease::Lease(Card& card, Station& station, std::function<void()> give_back)
    : card_(&card), station_(&station, [&card, give_back = std::move(give_back)](Station*) {
        const std::lock_guard lock(card.mutex);
        give_back();
        card.freed.notify_all();
      }) {}

std::optional<Verdict> Lease::clear_gpu() const {
  std::ranges::for_each(card_->stations, &Station::stop_worker);
  std::optional<Verdict> loss = station_->loss();
  for (const Lease& partner : partners_) loss = loss ? loss : partner.clear_gpu();
  return loss;
}

std::optional<Verdict> Lease::check_health() const {
  std::optional<Verdict> loss = station_->ensure_worker();
  for (const Lease& partner : partners_) loss = loss ? loss : partner.check_health();
  return loss;
}

GpuPool::GpuPool(const std::vector<DeviceInfo>& devices) : choice_{devices} {
  for (const DeviceInfo& device : devices) cards_[device.id].stations.emplace_back(device);
}

GpuPool::GpuPool(const Config& config, const Selection& selection) {
  Selection chosen = selection;
  if (chosen.devices.empty()) chosen.devices = config.devices;
  if (!asks_for_gpus(chosen.devices)) {
    add_devices({}, nullptr, chosen);
    return;
  }

  // All the drivers start at once.
  std::vector<std::pair<DeviceInfo, std::unique_ptr<Worker>>> scouts;
  for (const std::string& word : drivers_chosen(config, selection)) {
    try {
      const DeviceInfo driver = find_driver(word, config.drivers);
      scouts.emplace_back(driver, std::make_unique<Worker>(driver));
    } catch (const HostError& error) {
      choice_.gaps.push_back(about_driver(word, error.what()));
    }
  }
  for (auto& [driver, scout] : scouts) {
    try {
      add_devices(driver, std::move(scout), chosen);
    } catch (const HostError& error) {
      choice_.gaps.push_back(about_driver(word_for_driver(driver.driver_name), error.what()));
    }
  }
}

void GpuPool::add_devices(const DeviceInfo& driver, std::unique_ptr<Worker> scout, const Selection& selection) {
  FoundGpus found = scout ? find_gpus(driver, scout) : FoundGpus();
  assign_driver(driver, found);
  const DeviceChoice own = choose_devices(found.gpus, selection.devices, selection.excluded_devices);
  if (own.fell_back_to_cpu && found.has_driver) {
    choice_.has_lost_gpus = true;
    choice_.gaps.emplace_back("the driver sees no GPU; pass --device cpu to go on without one");
  }
  choice_.fell_back_to_cpu |= own.fell_back_to_cpu;
  for (const std::string& gap : own.gaps) {
    if (std::ranges::count(choice_.gaps, gap) == 0) choice_.gaps.push_back(gap);
  }
  for (const DeviceInfo& device : own.devices) {
    if (device.is_cpu() && std::ranges::any_of(choice_.devices, &DeviceInfo::is_cpu)) continue;
    if (!device.is_cpu() && found.faults.contains(device.index)) {
      choice_.gaps.push_back(
          about_driver(word_for_driver(driver.driver_name),
                       fmt::format("GPU {} is left out: {}", device.index, found.faults.at(device.index))));
      continue;
    }
    choice_.devices.push_back(device);
    std::deque<Station>& stations = cards_[device.id].stations;
    Station& station = stations.emplace_back(device);
    // An exclusive GPU takes one worker at a time, so the other drivers wait for their turn.
    if (stations.size() > 1 && device.is_exclusive) continue;
    // The worker that listed the GPUs is reused for the first, since starting the driver again would double the wait.
    station.open_ahead(device.is_cpu() ? nullptr : std::exchange(scout, nullptr));
  }
}

Lease GpuPool::acquire(const DeviceInfo& device, Needs needs) {
  Card& card = cards_.at(device.id);
  std::unique_lock lock(card.mutex);
  card.freed.wait(lock, [&] { return !card.is_leased; });
  card.is_leased = true;
  card.is_wanted_whole = needs == Needs::whole_gpu;
  card.freed.wait(lock, [&] { return !card.is_wanted_whole || card.leased_spares.empty(); });
  if (card.is_wanted_whole) card.idle_spares.clear();
  lock.unlock();

  Lease lease(card, *find_station(card.stations, device), [&card] { card.is_leased = card.is_wanted_whole = false; });
  for (Station& other : card.stations) {
    if (device.is_exclusive && &other != &lease.station()) other.stop_worker();
  }
  return lease;
}

Lease GpuPool::acquire(const DeviceInfo& device, std::vector<const DeviceInfo*> partners) {
  partners.push_back(&device);
  // All take them in the same order, so that no two wait for each other.
  std::ranges::sort(partners, {}, &DeviceInfo::id);
  std::optional<Lease> own;
  std::vector<Lease> others;
  for (const DeviceInfo* gpu : partners) {
    if (gpu == &device) own = acquire(device, Needs::whole_gpu);
    if (gpu != &device) others.push_back(acquire(*gpu, Needs::whole_gpu));
  }
  own.value().partners_ = std::move(others);
  return std::move(*own);
}

std::optional<Lease> GpuPool::acquire_spare(const DeviceInfo& device, std::size_t most) {
  Card& card = cards_.at(device.id);
  // A context takes about 0.5 GiB, so the spares together take less than a tenth of a GPU's memory.
  most = std::min<std::size_t>(most, device.memory / (std::uint64_t{6} << 30) / card.stations.size());
  if (most == 0 || device.is_exclusive) return std::nullopt;
  const auto is_its_own = [&](const Station& spare) { return spare.device().is_same(device); };
  std::unique_lock lock(card.mutex);
  card.freed.wait(lock, [&] { return std::cmp_less(std::ranges::count_if(card.leased_spares, is_its_own), most); });
  if (card.is_wanted_whole) return std::nullopt;

  auto spare = find_station(card.idle_spares, device);
  if (spare == card.idle_spares.end()) spare = card.idle_spares.emplace(spare, device);
  card.leased_spares.splice(card.leased_spares.end(), card.idle_spares, spare);
  return Lease(card, *spare,
               [&card, spare] { card.idle_spares.splice(card.idle_spares.end(), card.leased_spares, spare); });
}

void GpuPool::stop_spares() {
  for (auto& [id, card] : cards_) {
    const std::lock_guard lock(card.mutex);
    card.idle_spares.clear();
  }
}

void GpuPool::expect_only_programs() {
  for (auto& [id, card] : cards_) std::ranges::for_each(card.stations, &Station::expect_only_programs);
}

std::vector<std::string> drivers_chosen(const Config& config, const Selection& selection) {
  std::vector<std::string> words;
  for (const std::string& text : selection.drivers.empty() ? config.drivers : selection.drivers) {
    std::string word = driver_word(text, text);
    if (std::ranges::count(words, word) == 0) words.push_back(std::move(word));
  }
  return words;
}

}  // namespace warpcheck
