/* Serves the dashboard's files, which web/embed.S puts in the program. */
#include "server/http/reply.h"
#include "server/http/routes.h"

extern const char web_index_html[], web_app_js[], web_app_css[], web_icon_svg[], web_accuracy_json[];

static const struct {
    const char *name, *type, *text;
} assets[] = {
    {"app.js", "text/javascript; charset=utf-8", web_app_js},
    {"app.css", "text/css; charset=utf-8", web_app_css},
    {"icon.svg", "image/svg+xml", web_icon_svg},
    {"accuracy.json", "application/json", web_accuracy_json},
};

static bool reply_text(struct request *request, const char *type, const char *text)
{
    return reply_with(request, MHD_HTTP_OK, type,
                      MHD_create_response_from_buffer(strlen(text), (char *)text, MHD_RESPMEM_PERSISTENT));
}

bool dashboard_page(struct request *request, G_GNUC_UNUSED struct error *err)
{
    return reply_text(request, "text/html; charset=utf-8", web_index_html);
}

bool dashboard_asset(struct request *request, struct error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(assets); i++)
        if (g_str_equal(assets[i].name, request->id))
            return reply_text(request, assets[i].type, assets[i].text);
    return error_set(err, ERR_NOT_FOUND, "there is no asset \"%s\"", request->id);
}
