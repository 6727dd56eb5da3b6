/* A name is a preset or a built-in if there is one, and otherwise a file if it looks like a path. */
#include "cli/load.h"

#include "base/field.h"
#include "base/files.h"
#include "base/suggest.h"
#include "cli/file_assets.h"
#include "hip/capture/capture.h"
#include "hip/compile/compile.h"
#include "schema/gpu.h"
#include "schema/misplaced.h"
#include "schema/model/model.h"
#include "schema/workload_assets.h"
#include "sim/mfmasim.h"

#define MODEL_CONFIG_FILE "config.json"
#define MODEL_QUANTISATION_FILE "hf_quant_config.json"

static cJSON *load_with(typeof(json_parse) *parse, const char *path, struct error *err)
{
    g_autoptr(GBytes) text = file_read(path, JSON_BYTES_MAX, err);
    if (!text)
        return NULL;
    cJSON *json = parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), err);
    if (!json)
        error_prefix(err, "%s", path);
    return json;
}

cJSON *load_json(const char *path, struct error *err)
{
    return load_with(json_parse, path, err);
}

bool load_is_path(const char *name, const char *path)
{
    return strpbrk(name, "/.") || g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static bool load_gpu(const char *gpu, struct config *config, struct error *err)
{
    if (config_init(config, gpu, err))
        return true;
    g_autoptr(cJSON) json = load_is_path(gpu, gpu) ? load_json(gpu, err) : NULL;
    return json && (gpu_read(json, config, err) || error_prefix(err, "%s", gpu));
}

bool load_inline_gpu(cJSON *json, const char *directory, struct error *err)
{
    const char *name = cJSON_GetStringValue(json_get(json, "gpu"));
    struct config preset;
    if (!name || config_init(&preset, name, err))
        return true;
    g_autofree char *path = file_path(directory, name);
    if (!load_is_path(name, path))
        return true;
    cJSON *gpu = load_json(path, err);
    return gpu ? cJSON_ReplaceItemInObjectCaseSensitive(json, "gpu", gpu) : error_prefix(err, "gpu");
}

bool load_assignments(char *const *assignments, const char *option, struct settings *settings, struct error *err)
{
    for (; assignments && *assignments; assignments++)
        if (!settings_add_assignment(settings, *assignments, err))
            return error_prefix(err, "%s", option);
    return true;
}

bool load_check_places(char *const *sets, char *const *params, struct error *err)
{
    struct settings keys = {0}, names = {0};
    const bool ok = load_assignments(sets, "--set", &keys, err) && load_assignments(params, "--param", &names, err) &&
                    (misplaced_check_set(&keys, "use --param", err) || error_prefix(err, "--set")) &&
                    (misplaced_check_params(&names, "use --set", err) || error_prefix(err, "--param"));
    settings_free(&keys);
    settings_free(&names);
    return ok;
}

bool load_config(const char *gpu, char *const *sets, struct config *config, struct error *err)
{
    struct settings settings = {0};
    const bool ok = load_gpu(gpu ? gpu : CONFIG_DEFAULT_GPU, config, err) &&
                    load_assignments(sets, "--set", &settings, err) &&
                    (config_apply(config, &settings, err) || error_prefix(err, "--set"));
    settings_free(&settings);
    return ok;
}

static bool find_builtin(const char *name, struct sim_builtin *builtin, struct error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    for (size_t i = 0; sim_builtin_at(i, builtin); i++)
        g_ptr_array_add(names, (char *)builtin->name);
    int index;
    return choice_find("workload", name, (const char *const *)names->pdata, &index, err) &&
           sim_builtin_at((size_t)index, builtin);
}

static char *path_from(void *directory, const char *name, G_GNUC_UNUSED enum asset_kind kind,
                       G_GNUC_UNUSED enum arch arch, G_GNUC_UNUSED struct error *err)
{
    return asset_name_hash(name) ? g_strdup(name) : file_path(directory, name);
}

/* A file with a name as common as a model's config.json is called after its folder. Free with g_free. */
static char *name_of_file(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL), *folder = g_path_get_dirname(whole),
                    *name = g_path_get_basename(path);
    if (g_str_equal(name, MODEL_CONFIG_FILE))
        return g_path_get_basename(folder);
    const char *extension = strrchr(name, '.');
    return g_strndup(name, extension && extension != name ? (size_t)(extension - name) : strlen(name));
}

/* Puts the contents of a part's file in place of its path, with its own paths made relative to `directory`. */
static bool inline_part(cJSON *part, const char *directory, struct error *err)
{
    const char *name = cJSON_GetStringValue(json_get(part, "workload"));
    if (!name || !workload_names_file(name))
        return true;
    g_autofree char *path = file_path(directory, name), *folder = g_path_get_dirname(name),
                    *own_name = name_of_file(name);
    g_autoptr(cJSON) json = load_json(path, err);
    if (!json)
        return false;
    struct workload *workload = workload_read(json, own_name, err);
    if (!workload)
        return error_prefix(err, "%s", path);
    cJSON *inlined = cJSON_Duplicate(workload_json(workload), true);
    workload_free(workload);
    cJSON_ReplaceItemInObjectCaseSensitive(part, "workload", inlined);
    return workload_rename_assets(inlined, ~0U, path_from, folder, err);
}

/* NVIDIA's checkpoints say in a file of their own how they are quantised. */
static bool add_quantisation(cJSON *config, const char *directory, struct error *err)
{
    g_autofree char *path = file_path(directory, MODEL_QUANTISATION_FILE);
    if (json_get(config, "quantization_config") || json_get(config, "quantization") ||
        !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(cJSON) file = load_json(path, err);
    cJSON_AddItemToObject(config, "quantization", cJSON_Duplicate(json_get(file, "quantization"), true));
    return file != NULL;
}

static bool load_workload_file(const char *path, struct loaded_workload *loaded, struct error *err)
{
    if (compile_is_source(path) || file_has_extension(path, ".hsaco") || file_has_extension(path, ".co"))
        return error_set(err, ERR_INVALID, "%s is code, not a workload. `mfmasim init` writes one for it", path);
    g_autoptr(cJSON) json = load_with(model_parse_json, path, err);
    if (!json)
        return false;
    g_autofree char *directory = g_path_get_dirname(path), *name = name_of_file(path),
                    *file_name = g_path_get_basename(path);
    const struct field root = {.json = json}, parts = field_member(&root, "parts");
    FIELD_FOR_EACH (part, &parts)
        if (!inline_part((cJSON *)part.json, directory, err))
            return field_blame(&part, err) || error_prefix(err, "%s", path);
    if (model_is_config(json) && g_str_equal(file_name, MODEL_CONFIG_FILE) && !add_quantisation(json, directory, err))
        return false;
    loaded->workload = workload_open(json, name, &sim_builtin_assets, err);
    if (!loaded->workload)
        return error_prefix(err, "%s", path);
    loaded->assets = file_assets_new(directory);
    return true;
}

char *load_find_workload(const char *path)
{
    g_autofree char *capture = file_path(path, CAPTURE_WORKLOAD_FILE), *model = file_path(path, MODEL_CONFIG_FILE);
    const char *const files[] = {path, capture, model};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (g_file_test(files[i], G_FILE_TEST_IS_REGULAR))
            return g_strdup(files[i]);
    return NULL;
}

bool load_workload(const char *name, const char *directory, struct loaded_workload *loaded, struct error *err)
{
    *loaded = (struct loaded_workload){0};
    struct sim_builtin builtin;
    if (!find_builtin(name, &builtin, err)) {
        g_autofree char *path = file_path(directory, name);
        g_autofree char *file = load_find_workload(path);
        return (file || load_is_path(name, path)) && load_workload_file(file ? file : path, loaded, err);
    }
    loaded->builtin = true;
    loaded->assets = sim_builtin_assets;
    loaded->workload = workload_parse(builtin.json, builtin.json_size, builtin.name, err);
    return loaded->workload || error_prefix(err, "%s", builtin.name);
}

void loaded_workload_free(struct loaded_workload *loaded)
{
    workload_free(loaded->workload);
    if (!loaded->builtin)
        file_assets_free(&loaded->assets);
    *loaded = (struct loaded_workload){0};
}

bool load_candidates(const char *name, const struct config *config, char *const *params, struct loaded_workload *loaded,
                     struct candidates *candidates, struct error *err)
{
    struct settings given = {0};
    const bool ok = load_assignments(params, "--param", &given, err) && load_workload(name, NULL, loaded, err) &&
                    (candidates_resolve(loaded->workload, config, &given, &loaded->assets, candidates, err) ||
                     error_prefix(err, "%s", name));
    settings_free(&given);
    return ok;
}
